"""The panels behind tabs show what the library computes."""

import numpy as np
import pytest
from scipy.spatial.distance import cdist

import netattack as na
from tests.ui.app_session import AppSession

ATTACK_QUERY = {"network": "karate", "target": "5", "budget": "2", "embedding": "grarep"}
SWEEP_QUERY = {"network": "karate", "repeats": "2"}


def test_the_inspector_lists_the_nearest_node_in_the_embedding():
    network = na.load("karate")
    scene = na.Scene(na.attack(network, "5", budget=2), "grarep")
    embeddings = scene.vectors(0)
    node = network.get_node_index("30")
    nearest = np.argsort(cdist(embeddings[[node]], embeddings, "cosine")[0])[1]

    text = AppSession("attack", inspected="30", tab="inspect", **ATTACK_QUERY).get_text()
    assert f"Before the attack</td><td>{network.degrees[node]}</td>" in text
    assert f"<td>{network.names[nearest]} (" in text


def test_the_hub_button_steps_through_the_nodes_by_degree():
    session = AppSession("attack", **ATTACK_QUERY)
    for expected_name in "34", "1":
        session.click_button("Hub")
        assert session.query["target"] == expected_name


@pytest.mark.parametrize("alpha", [0, 10])
def test_the_chart_against_the_deleted_fraction_shows_the_sweep(alpha):
    session = AppSession("links", figure="share", **SWEEP_QUERY)
    trace = next(
        trace
        for trace in session.get_figure("precision-by-f")["data"]
        if trace.get("name") == f"α = {alpha}" and "fill" not in trace
    )
    table = na.deletion_sweep(
        na.load("karate"), alphas=[alpha], fractions=trace["x"], indices=["RA"], repeats=2
    )
    assert trace["y"] == pytest.approx(table["precision"].tolist(), abs=1e-4)


def test_the_precision_map_has_a_value_for_each_alpha_and_fraction():
    session = AppSession("links", figure="map", **SWEEP_QUERY)
    contours = session.get_figure("precision-map")["data"][0]
    table = na.deletion_sweep(na.load("karate"), fractions=[0.3], indices=["RA"], repeats=2)
    assert contours["x"] == table["alpha"].tolist()
    row = contours["z"][contours["y"].index(0.3)]
    assert row == pytest.approx(table["precision"].tolist(), abs=1e-4)
