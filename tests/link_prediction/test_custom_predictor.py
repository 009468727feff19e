"""A new link predictor needs no change to the package."""

import numpy as np
import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st
from sklearn.metrics import roc_auc_score

import netattack as na
from netattack.link_prediction.deletion_experiment import DeletionExperiment
from netattack.link_prediction.predictors import PAPER_PREDICTOR_NAMES, PREDICTORS
from tests.reference import networks


def fit_three_hop(network):
    """Sparse rows: the number of walks of three links."""
    adjacency = network.adjacency
    return lambda nodes: adjacency[nodes] @ adjacency @ adjacency


def fit_degree_similarity(network):
    """Dense rows, never positive, and so large that the tolerance for ties is rounded away."""
    degrees = network.degrees
    return lambda nodes: -1e9 * abs(degrees[nodes, None] - degrees)


DENSE_FORMULAS = {  # of the adjacency matrix `a`
    "fit_three_hop": lambda a: a @ a @ a,
    "CN": lambda a: a @ a,
    "fit_degree_similarity": lambda a: -abs(np.subtract.outer(a.sum(axis=0), a.sum(axis=0))),
}


def check_against_dense(network, **options):
    table = na.deletion_sweep(
        network,
        indices=[fit_three_hop, "CN", fit_degree_similarity],
        alphas=[1],
        fractions=[0.3],
        repeats=1,
        test_share=0.3,
        auc=True,
        **options,
    )
    experiment = DeletionExperiment(network, 0.3)
    hidden_rows, training_rows = experiment.split_links(0)
    deleted_rows = experiment.sample_deleted_rows(0, training_rows, 1, 0.3)
    hidden = network.with_links(network.links[hidden_rows]).adjacency.toarray()
    deleted = network.with_links(network.links[deleted_rows]).adjacency.toarray()
    observed = network.adjacency.toarray() - hidden - deleted
    excluded = observed + deleted if options.get("exclude_deleted") else observed
    is_ranked = np.triu(excluded == 0, 1)
    top_count = options.get("top", len(hidden_rows))
    assert table["index"].tolist() == list(DENSE_FORMULAS)
    for row, formula in zip(table.itertuples(), DENSE_FORMULAS.values(), strict=True):
        scores = formula(observed)[is_ranked]
        threshold = np.sort(scores)[-top_count]
        is_above = scores > threshold
        is_tied = scores == threshold
        top_probabilities = is_above + is_tied * (top_count - sum(is_above)) / sum(is_tied)
        assert row.precision == pytest.approx(top_probabilities @ hidden[is_ranked] / top_count)
        assert row.refound == pytest.approx(top_probabilities @ deleted[is_ranked] / top_count)
        if not hidden[is_ranked].all():
            assert row.auc == pytest.approx(roc_auc_score(hidden[is_ranked], scores))


@pytest.mark.parametrize("options", [{}, {"exclude_deleted": True}, {"top": 1}, {"top": 4000}])
def test_a_custom_predictor_equals_a_dense_computation(options):
    check_against_dense(na.load("polbooks"), **options)


@given(networks(min_nodes=6), st.booleans())
def test_generated_networks_equal_a_dense_computation(network, exclude):
    if network.n_links >= 3:
        check_against_dense(network, exclude_deleted=exclude)


@pytest.mark.parametrize("name", PAPER_PREDICTOR_NAMES)
def test_an_index_equals_its_scores_counted_in_blocks_of_rows(name):
    network = na.load("polblogs")
    block_sizes = []

    def fit_wrapper(network):
        """Hide the index's own `count_scores`."""
        score_function = PREDICTORS[name](network)

        def compute_rows(nodes):
            block_sizes.append(len(nodes))
            return score_function(nodes)

        return compute_rows

    table = na.deletion_sweep(
        network, indices=[name, name, fit_wrapper], alphas=[0], fractions=[0.2], repeats=1, auc=True
    ).set_index("index")
    pd.testing.assert_series_equal(table.loc[name], table.loc["fit_wrapper"], check_names=False)
    assert max(block_sizes) < network.n_nodes


@pytest.mark.parametrize(
    "indices",
    [
        [],
        ["SimRank"],
        [None],
        [lambda network: None],
        [lambda network: lambda nodes: np.ones(len(nodes))],
        [lambda network: lambda nodes: np.full((len(nodes), network.n_nodes), np.nan)],
        [lambda network: lambda nodes: np.full((len(nodes), network.n_nodes), "high")],
        [lambda network: fit_degree_similarity(network), lambda network: fit_three_hop(network)],
    ],
)
def test_invalid_indices_are_refused(indices):
    with pytest.raises(na.InputError):
        na.deletion_sweep(na.load("karate"), indices=indices, repeats=1)
