"""The predictors beyond the paper's four."""

import logging
import sys

import networkx as nx
import numpy as np
import pandas as pd
import pytest
import torch
from hypothesis import given
from sklearn.linear_model import LogisticRegression
from torch.nn.functional import softplus

import netattack as na
from netattack.cli import main
from netattack.link_prediction import kernels, learned, scores
from netattack.link_prediction.deletion_experiment import DeletionExperiment
from netattack.link_prediction.pairs import sample_unlinked_pairs
from netattack.link_prediction.predictors import PREDICTORS, SIMILARITIES
from netattack.link_prediction.ranking import PairRanking
from tests.link_prediction.dense_scores import compute_dense_scores
from tests.reference import networks


def compute_score_matrix(name, network):
    """Return the dense score matrix of the predictor `name`."""
    node_count = network.n_nodes
    rows = scores.compute_score_rows(PREDICTORS[name](network), np.arange(node_count), node_count)
    return rows + np.zeros((node_count, node_count))


@given(networks())
def test_every_index_equals_its_dense_formula(network):
    unlinked = np.triu(network.adjacency.toarray() == 0, 1)
    for name, expected in compute_dense_scores(network.adjacency.toarray()).items():
        assert compute_score_matrix(name, network)[unlinked] == pytest.approx(
            expected[unlinked], abs=1e-4
        ), name


def test_jaccard_equals_networkx():
    network = na.load("dolphins")
    actual = compute_score_matrix("Jaccard", network)
    for u, v, score in nx.jaccard_coefficient(nx.from_scipy_sparse_array(network.adjacency)):
        assert actual[u, v] == pytest.approx(score)


def test_results_do_not_depend_on_the_block_size(monkeypatch):
    experiment = DeletionExperiment(
        na.load("polbooks"), auc=True, predictors=tuple(SIMILARITIES.values())
    )
    expected = experiment.run_repeat(0, [1], [0.2])
    monkeypatch.setattr(scores, "BLOCK_SIZE", 700)
    assert experiment.run_repeat(0, [1], [0.2]) == pytest.approx(expected)


def test_ranks_over_several_blocks_of_the_shared_pass():
    network = na.planted(3000, classes=2, degree=40, seed=0)
    links = network.links
    is_present = np.arange(network.n_links) > 20
    adjacency = network.with_links(links[is_present]).adjacency.toarray()
    common = (adjacency @ adjacency)[np.triu(adjacency == 0, 1)]
    ranking = PairRanking(
        network, links, is_present, is_present, 1, [PREDICTORS["CN"]] * kernels.LANE_COUNT
    )
    hidden_scores = ranking.scores[0, :21]
    assert np.sum(common > hidden_scores.min()) > scores.BLOCK_SIZE
    expected = [
        np.sum(common > score) + (np.sum(common == score) + 1) / 2 for score in hidden_scores
    ]
    assert ranking.compute_ranks(np.arange(21))[-1].tolist() == expected


def test_more_neighbor_sums_than_lanes_give_the_same_thresholds():
    network = na.load("karate")
    is_link = np.ones(78, bool)
    overflowing = PairRanking(
        network, network.links, is_link, is_link, 5, [PREDICTORS["RA"]] * (kernels.LANE_COUNT + 1)
    )
    single = PairRanking(network, network.links, is_link, is_link, 5, [PREDICTORS["RA"]])
    assert overflowing.thresholds == pytest.approx(
        [single.thresholds[0]] * len(overflowing.thresholds)
    )


def test_deepwalk_scores_are_a_classifier_of_products():
    network = na.load("dolphins")
    embeddings = na.embed(network, dim=learned.DEEPWALK_WIDTH)
    adjacency = network.adjacency.toarray()
    u, v = np.triu_indices(network.n_nodes, 1)
    weights = {
        0: adjacency[u, v].mean() / (1 - adjacency[u, v].mean()),
        1: 1,
    }  # balances the two classes
    pairs = embeddings[u] * embeddings[v]
    reference = LogisticRegression(class_weight=weights, max_iter=1000).fit(pairs, adjacency[u, v])
    assert (
        np.corrcoef(
            compute_score_matrix("DeepWalk", network)[u, v], reference.decision_function(pairs)
        )[0, 1]
        > 0.95
    )


def test_the_auto_encoder_equals_a_dense_one(monkeypatch):
    monkeypatch.setattr("netattack.link_prediction.auto_encoder.EPOCHS", 30)
    network = na.load("karate")
    rng = np.random.default_rng(0)
    w0, w1 = (
        torch.tensor(rng.uniform(-1, 1, shape).T * np.sqrt(6 / sum(shape)), requires_grad=True)
        for shape in ((32, 34), (16, 32))
    )
    with_self_loops = torch.tensor(network.adjacency.toarray() + np.eye(34))
    normalized = (
        with_self_loops / torch.outer(with_self_loops.sum(0), with_self_loops.sum(0)).sqrt()
    )

    def compute_logits():
        embeddings = normalized @ (normalized @ w0).relu() @ w1
        return embeddings @ embeddings.T

    optimizer = torch.optim.Adam([w0, w1], 0.01)
    links = tuple(network.links.T.tolist())
    for _ in range(30):
        negative_pairs = tuple(sample_unlinked_pairs(network, 78, rng).T.tolist())
        optimizer.zero_grad()
        loss = (
            softplus(-compute_logits()[links]).mean()
            + softplus(compute_logits()[negative_pairs]).mean()
        )
        loss.backward()
        optimizer.step()
    assert compute_score_matrix("GAE", network) == pytest.approx(
        compute_logits().detach().numpy(), abs=0.01
    )


@pytest.mark.parametrize("links", [[], [(0, 1)], [(0, 1), (1, 2), (0, 2)]])
def test_every_predictor_accepts_an_empty_or_a_complete_network(links, monkeypatch):
    monkeypatch.setattr("netattack.link_prediction.auto_encoder.EPOCHS", 2)
    network = na.Network.from_links(np.reshape(links, (-1, 2)).astype(int), names="abc")
    for name in PREDICTORS:
        assert np.isfinite(compute_score_matrix(name, network)).all()


def test_a_slow_predictor_logs_a_warning_before_it_starts(caplog):
    def raise_interrupt(network):
        raise KeyboardInterrupt

    with caplog.at_level(logging.WARNING), pytest.raises(KeyboardInterrupt):
        na.deletion_sweep(na.load("karate"), indices=["RA", raise_interrupt, "GAE"], jobs=1)
    assert [message.split(" will take about ")[0] for message in caplog.messages] == ["GAE"]


def test_the_command_takes_names_and_a_function(tmp_path, capsys, monkeypatch):
    monkeypatch.setattr("sys.path", list(sys.path))
    module_path = tmp_path / "custom.py"
    output_path = tmp_path / "out.csv"
    module_path.write_text(
        "def two_hop(network):\n"
        "    return lambda nodes: network.adjacency[nodes] @ network.adjacency\n"
    )
    command = [
        "sweep",
        "karate",
        "--out",
        str(output_path),
        "--alphas",
        "0",
        "--repeats",
        "2",
        "--indices",
    ]
    main([*command, "CN", "L3", f"{module_path}:two_hop"])
    table = pd.read_csv(output_path).groupby("index")["precision"].apply(list)
    assert table["two_hop"] == table["CN"] != table["L3"]
    assert "L3 precision is" in capsys.readouterr().out
    for invalid_index in f"{module_path}:missing", f"{output_path}:two_hop", "L4":
        with pytest.raises(SystemExit):
            main([*command, invalid_index])
