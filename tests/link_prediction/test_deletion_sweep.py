"""The deletion experiment with the paper's four indices, against brute force and networkx."""

from collections import Counter
from inspect import signature
from itertools import combinations, permutations

import networkx as nx
import numpy as np
import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy.stats import chisquare
from sklearn.metrics import roc_auc_score

import netattack as na
from netattack.link_prediction.deletion import sample_deletions_by_scan, sample_deletions_by_tree
from netattack.link_prediction.deletion_experiment import DeletionExperiment
from netattack.link_prediction.ranking import PairRanking
from netattack.link_prediction.summary import describe_best_alpha, summarize_deletion
from tests.reference import networks


def compute_networkx_scores(graph, pairs):
    ra, aa, pa = (
        [score for _, _, score in index(graph, pairs)]
        for index in (
            nx.resource_allocation_index,
            nx.adamic_adar_index,
            nx.preferential_attachment,
        )
    )
    return np.round([ra, aa, [len(nx.common_neighbors(graph, *pair)) for pair in pairs], pa], 10)


def compute_fraction_of_top(scores, is_selected, top_count):
    """Return the expected fraction of the top pairs that are selected, with random tie-breaking."""
    threshold = np.sort(scores)[-top_count]
    is_above = scores > threshold
    selected_ties = is_selected[scores == threshold].mean() * (top_count - is_above.sum())
    return (is_selected[is_above].sum() + selected_ties) / top_count


def check_against_networkx(experiment, alpha, fraction):
    hidden_rows, training_rows = experiment.split_links(0)
    deleted_rows = experiment.sample_deleted_rows(0, training_rows, alpha, fraction)
    hidden_links = set(map(tuple, experiment.links[hidden_rows].tolist()))
    deleted_links = set(map(tuple, experiment.links[deleted_rows].tolist()))
    graph = nx.from_scipy_sparse_array(experiment.network.adjacency)
    graph.remove_edges_from(hidden_links | deleted_links)
    excluded_links = deleted_links if experiment.exclude_deleted else set()
    pairs = [
        pair
        for pair in combinations(graph, 2)
        if not graph.has_edge(*pair) and pair not in excluded_links
    ]
    is_hidden = np.array([pair in hidden_links for pair in pairs])
    is_deleted = np.array([pair in deleted_links for pair in pairs])
    precision, refound, auc = experiment.evaluate_deletion(hidden_rows, deleted_rows)
    top = experiment.top or len(hidden_rows)
    for index, scores in enumerate(compute_networkx_scores(graph, pairs)):
        assert precision[index] == pytest.approx(compute_fraction_of_top(scores, is_hidden, top))
        assert refound[index] == pytest.approx(compute_fraction_of_top(scores, is_deleted, top))
        if not is_hidden.all():
            assert auc[index] == pytest.approx(roc_auc_score(is_hidden, scores))


def test_scores_equal_networkx():
    network = na.load("neural")
    is_present = np.arange(network.n_links) % 3 == 0
    graph = nx.from_scipy_sparse_array(network.with_links(network.links[is_present]).adjacency)
    scores = PairRanking(network, network.links, is_present, is_present).scores
    assert scores == pytest.approx(compute_networkx_scores(graph, network.links.tolist()))


@pytest.mark.parametrize(
    ("top", "exclude"), [(None, False), (None, True), (1, False), (3000, False)]
)
def test_precision_and_auc_equal_brute_force(top, exclude):
    check_against_networkx(
        DeletionExperiment(na.load("polbooks"), top=top, exclude_deleted=exclude, auc=True), 1, 0.3
    )


@given(networks(min_nodes=6), st.floats(-20, 20), st.floats(0, 0.99), st.booleans())
def test_generated_networks_equal_brute_force(network, alpha, fraction, exclude):
    if network.n_links >= 3:
        check_against_networkx(
            DeletionExperiment(network, 0.3, exclude_deleted=exclude, auc=True), alpha, fraction
        )


@pytest.mark.slow
@pytest.mark.parametrize("sample", [sample_deletions_by_scan, sample_deletions_by_tree])
@pytest.mark.parametrize("batch_size", [1, 2])
@pytest.mark.parametrize("alpha", [-1.0, 0.0, 1.5])
def test_deletion_frequencies_follow_the_weights(alpha, batch_size, sample):
    links = np.array([(0, 1), (0, 2), (0, 3), (1, 2), (3, 4)], dtype=np.int32)

    def compute_probability(order, step):
        degrees = np.bincount(
            np.delete(links, order[: step - step % batch_size], axis=0).ravel(), minlength=5
        )
        weights = degrees[links].prod(axis=1).clip(1) ** alpha
        return weights[order[step]] / np.delete(weights, order[:step]).sum()

    rng = np.random.default_rng(0)
    orders = list(permutations(range(5), 3))
    counts = Counter(tuple(sample(links, 5, alpha, 3, batch_size, rng)) for _ in range(10_000))
    expected = [
        10_000 * np.prod([compute_probability(list(order), step) for step in range(3)])
        for order in orders
    ]
    assert chisquare([counts[order] for order in orders], expected).pvalue > 1e-3


@pytest.mark.parametrize("alpha", [-1e7, 1e7])
def test_the_tree_follows_the_degrees_after_every_deletion(alpha):
    links = na.load("polbooks").links
    is_present = np.ones(len(links), bool)
    for row in sample_deletions_by_tree(links, 105, alpha, len(links), 1, np.random.default_rng(0)):
        degrees = np.bincount(links[is_present].ravel(), minlength=105)
        products = np.sign(alpha) * degrees[links].prod(axis=1)
        assert is_present[row]
        assert products[row] == products[is_present].max()
        is_present[row] = False


@pytest.mark.slow
@pytest.mark.parametrize("interval", [0, 0.01])
@pytest.mark.parametrize("alpha", [-1000, -20, 20, 1000])
def test_extreme_preferences_neither_overflow_nor_stall(alpha, interval):
    experiment = DeletionExperiment(na.load("polblogs"), interval=interval)
    _, training_rows = experiment.split_links(0)
    deleted_rows = experiment.sample_deleted_rows(0, training_rows, alpha, 0.99)
    assert len(set(deleted_rows)) == round(0.99 * len(training_rows))
    degrees = np.bincount(experiment.links[training_rows].ravel(), minlength=1490)
    products = degrees[experiment.links].prod(axis=1)
    deleted_quantile = np.mean(products[training_rows] < np.median(products[deleted_rows[:100]]))
    assert deleted_quantile > 0.98 if alpha > 0 else deleted_quantile < 0.02


@given(st.integers(0, 1000))
def test_measures_are_invariant_to_node_order(seed):
    experiment = DeletionExperiment(na.load("dolphins"), auc=True, seed=seed)
    hidden_rows, training_rows = experiment.split_links(0)
    permuted_links = np.sort(np.random.default_rng(seed).permutation(62)[experiment.links], axis=1)
    permuted = DeletionExperiment(experiment.network.with_links(permuted_links), auc=True)
    new_rows = np.array([permuted.links.tolist().index(link) for link in permuted_links.tolist()])
    assert permuted.evaluate_deletion(
        new_rows[hidden_rows], new_rows[training_rows[:20]]
    ) == pytest.approx(experiment.evaluate_deletion(hidden_rows, training_rows[:20]))


def test_a_constant_score_gives_the_precision_of_random_guessing():
    matching = na.Network.from_links(np.arange(40), names=range(40))
    table = na.deletion_sweep(matching, alphas=[0], fractions=[0], repeats=2, auc=True)[:3]
    assert table["precision"].tolist() == pytest.approx([2 / (40 * 39 / 2 - 18)] * 3)
    assert table["auc"].tolist() == [0.5] * 3


def test_a_result_does_not_depend_on_jobs_or_on_other_alphas_and_fractions():
    network = na.load("polbooks")
    settings = {"alphas": [-2, 1], "fractions": [0, 0.1, 0.3], "repeats": 6}
    serial, parallel = (na.deletion_sweep(network, jobs=jobs, **settings) for jobs in (1, 3))
    pd.testing.assert_frame_equal(serial, parallel, check_exact=True)
    single_point = na.deletion_sweep(network, alphas=[1], fractions=[0.1], repeats=6)
    expected = serial.query("alpha == 1 and fraction == 0.1")
    assert single_point["precision"].tolist() == expected["precision"].tolist()


@pytest.mark.slow
@pytest.mark.parametrize(
    ("source", "cn_precision", "aucs"),
    [
        ("neural", 0.095, {"CN": 0.851, "AA": 0.870, "RA": 0.875, "PA": 0.748}),
        ("out.arenas-jazz", 0.509, {}),
        ("USAir.mat", 0.372, {"CN": 0.938, "AA": 0.951, "RA": 0.958, "PA": 0.888}),
    ],
)
def test_published_values_without_deletion(source, cn_precision, aucs, request):
    network = na.load(
        source if source == "neural" else request.getfixturevalue("shared") / "networks" / source
    )
    table = na.deletion_sweep(network, alphas=[0], fractions=[0], auc=True).set_index("index")
    assert table["precision"]["CN"] == pytest.approx(cn_precision, abs=0.015)
    assert table["auc"][list(aucs)].to_dict() == pytest.approx(aucs, abs=0.015)


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        ({"fractions": [1.5]}, "f in fractions must be a number from 0 to 0.99; got 1.5"),
        ({"fractions": [-0.1]}, "fraction f"),
        ({"alphas": [float("nan")]}, "alpha"),
        ({"alphas": []}, "at least one"),
        ({"top": 10**6}, "L must be"),
        ({"test_share": 0.002}, "too small to split"),
    ],
)
def test_out_of_range_arguments_are_refused(arguments, message):
    with pytest.raises(na.InputError, match=message):
        na.deletion_sweep(na.load("karate"), **arguments)


def test_the_description_of_the_best_alpha_follows_the_table():
    rows = [(-1, 0.3, "RA", 0.3, 0.01), (0, 0.3, "RA", 0.2, 0.01), (2, 0.3, "RA", 0.15, 0.01)]
    table = pd.DataFrame(rows, columns=["alpha", "fraction", "index", "precision", "precision_se"])
    assert "α = 2" in describe_best_alpha(table, 0.3)
    assert describe_best_alpha(table, 0.3).endswith("25% below random deletion's 0.200.")
    assert "no preference clearly" in describe_best_alpha(table.assign(precision_se=0.1), 0.3)


def test_deleted_links_are_counted_by_degree_group():
    deletion = summarize_deletion(DeletionExperiment(na.load("neural")), 20, 0.1)
    assert np.triu(deletion.deleted_counts).sum() == len(deletion.deleted_links) == 193
    assert deletion.deleted_counts[0, 0] == 0 < deletion.deleted_counts[2, 2]


INVALID_VALUES = [
    float("nan"), float("inf"), -2000, "many", b"12", object(), 1j, {"a": 1}, [None], [[1, [2]]],
    [(1, 2, 1)], [b"\0\1"], np.ones((2, 2)), np.array(0.5), nx.path_graph("ab"),
    pd.DataFrame({"a": [1]}),
]  # fmt: skip


@pytest.mark.parametrize(
    ("function", "valid_arguments"),
    [
        (na.deletion_sweep, {"alphas": [0], "repeats": np.int8(1)}),
        (na.hide_links, {"secret": [("1", "2")], "budget": np.int8(2)}),
    ],
)
def test_every_invalid_argument_is_refused(function, valid_arguments):
    valid_arguments = valid_arguments | {"network": na.load("karate")}
    function(**valid_arguments)
    for name, parameter in signature(function).parameters.items():
        for value in INVALID_VALUES if parameter.default is None else [*INVALID_VALUES, None]:
            with pytest.raises(na.InputError):
                function(**valid_arguments | {name: value})
