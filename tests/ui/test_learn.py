"""The Learn page: each lesson's text agrees with its charts and with the library."""

from typing import ClassVar

import networkx as nx
import numpy as np
import pytest
from hypothesis import strategies as st

import netattack as na
from netattack.teaching import lessons
from netattack.teaching.lessons import LESSON_BUDGET
from netattack.ui.learn.settings import DEFENCE_TARGETS, LESSONS, POISONING_TARGETS
from tests.ui.app_session import SEQUENCES, AppSession, PageMachine


class LearnMachine(PageMachine):
    page = "learn"
    other_page = "data"
    initial_query: ClassVar = {"lesson": "2", "guess": "A"}
    button_prefixes = "A ·", "B ·", "Next", "Start again", "Show another walk"
    widget_strategies: ClassVar = {
        "Lesson": st.integers(1, 8),
        "**Try it:** walk less, and watch the map": st.integers(0, 4),
        "**Try it:** make the flip, and see the next gradient": st.integers(0, 5),
        "**Try it:** attack a better-connected dolphin": st.sampled_from(["Zipfel", "Grin"]),
        "**Try it:** delete links, until the secret is hidden": st.integers(0, 6),
    }


TestLearn = LearnMachine.TestCase
TestLearn.settings = SEQUENCES


@pytest.mark.parametrize("step", [0, 3])
def test_lesson_2_dims_exactly_the_illegal_flips(step):
    session = AppSession("learn", lesson="2", guess="A", flips=str(step))
    illegal_trace, legal_trace, _ = session.get_figure("heat-map")["data"]
    network = na.load("karate")
    trace = lessons.run_fga(network, network.get_node_index("5"), "unlimited", LESSON_BUDGET)
    flipped_pairs = {flip.pair for flip in trace.flips[:step]}
    perturbed = trace.network_at(step)
    for u, v in np.ndindex(34, 34):
        legal_value = legal_trace["z"][u][v]
        illegal_value = illegal_trace["z"][u][v]
        assert (legal_value is None) != (illegal_value is None)
        if gradient := legal_value or illegal_value:
            is_available = u != v and (min(u, v), max(u, v)) not in flipped_pairs
            assert (illegal_value is None) == (
                is_available and perturbed.has_link(u, v) == (gradient < 0)
            )
    max_index = np.nanargmax(np.abs(np.array(legal_trace["z"], dtype=float)))
    assert divmod(max_index, 34) == trace.flips[step].pair
    assert illegal_trace["opacity"] < 0.5
    for equation in "Y_{tk}", "partial A_{ij}", "(g_{ij} + g_{ji}) / 2", "operatorname{sign}":
        assert equation in session.get_text()


def test_next_button_reaches_lesson_5_and_its_example_opens_on_the_link_privacy_page():
    session = AppSession("learn", lesson="4")
    session.click_button("Next: Hiding a link")
    session.click_button("A · It is in the top 10")
    session.set_widget("**Try it:** delete links, until the secret is hidden", 2)
    ranks = session.get_figure("secret-ranks")
    session.click_button("Open this on the Link privacy page")
    assert session.get_widgets()["Budget"].value == LESSON_BUDGET
    assert session.get_figure("secret-ranks") == ranks


@pytest.mark.parametrize("lesson", LESSONS)
def test_lesson_shows_only_the_network_until_a_prediction_is_made(lesson):
    session = AppSession("learn", lesson=str(lesson))
    assert sum(isinstance(element, list) for element in session.take_snapshot()) == 1
    assert session.get_figure({1: "walk", 5: "secret-links"}.get(lesson, "example"))
    assert not [label for label in session.get_widgets() if label.startswith(("**Try", "Open"))]
    assert "Predict:" in session.get_text()
    session.click_button(f"B · {LESSONS[lesson][1].choices[1]}")
    assert session.query["guess"] == "B"
    assert f"You predicted “{LESSONS[lesson][1].choices[1]}”" in session.get_text()
    session.set_widget("Lesson", lesson % len(LESSONS) + 1)
    assert "Predict:" in session.get_text()


def get_curves(session, key, name):
    return [trace["y"] for trace in session.get_figure(key)["data"] if trace.get("name") == name]


def find_fooled_step(curve):
    """Return the first step at which `curve` is below 0.5, or None."""
    return next((step for step, confidence in enumerate(curve) if confidence < 0.5), None)


@pytest.mark.parametrize("name", POISONING_TARGETS)
def test_lesson_6_text_matches_its_chart_and_the_attack_page(name):
    session = AppSession("learn", lesson="6", guess="B", poisoned=name)
    (fixed_curve,) = get_curves(session, "poisoning", "Evasion: fixed")
    retrained_curves = get_curves(session, "poisoning", "Poisoning: retrained (5 runs)")
    evasion_step = find_fooled_step(fixed_curve)
    poisoning_step = sorted(map(find_fooled_step, retrained_curves))[1]
    assert f"FGA needs {evasion_step} flip" in session.get_text()
    assert f"(poisoning) it needs {poisoning_step} flip" in session.get_text()
    assert ("That holds here" in session.get_text()) == (poisoning_step < evasion_step)
    trace = na.attack(na.load("dolphins"), name, mode="direct", budget=LESSON_BUDGET)
    for setting, curve in ("evasion", fixed_curve), ("poisoning", retrained_curves[0]):
        scene = na.Scene(trace, "gcn", setting=setting)
        confidence = scene.get_step(3).compute_output().probabilities[scene.target, scene.label]
        assert curve[3] == pytest.approx(confidence, abs=1e-4)


@pytest.mark.parametrize("name", DEFENCE_TARGETS)
def test_lesson_7_text_matches_the_blocked_attacks_and_the_dropped_links(name):
    session = AppSession("learn", lesson="7", guess="B", defended=name)
    network = na.load("dolphins")
    model = na.train(network, defence="jaccard")
    target = network.get_node_index(name)
    is_blocked = []
    for title, options in ("FGA", {}), ("Query", {"method": "query", "model": model}):
        trace = na.attack(network, name, mode="direct", budget=LESSON_BUDGET, **options)
        (curve,) = get_curves(session, "defence", f"{title}, defended")
        attacked = trace.network_at(LESSON_BUDGET)
        confidence = model.predict_proba(attacked)[target, network.labels[target]]
        assert curve[-1] == pytest.approx(confidence, abs=1e-4)
        graph = nx.Graph(attacked.links.tolist())
        added_pairs = [flip.pair for flip in trace.flips if flip.added]
        dropped_count = sum(not nx.common_neighbors(graph, *pair) for pair in added_pairs)
        assert (
            f"{title} <span>the defence drops {dropped_count} of its {len(added_pairs)} new"
            in session.get_text()
        )
        is_blocked.append(find_fooled_step(curve) is None)
    assert ("That holds here" in session.get_text()) == (is_blocked == [True, False])


@pytest.mark.parametrize(
    ("method", "title"), [("meta", "Metattack variant"), ("dice", "DICE"), ("random", "Random")]
)
def test_lesson_8_text_matches_the_end_of_its_curve(method, title):
    session = AppSession("learn", lesson="8", guess="C", attacker=method)
    _, (before, *_, after) = get_curves(session, "accuracy", title)
    assert (
        f"gets {after:.0%} of the test dolphins right, against {before:.0%}" in session.get_text()
    )
    assert ("That holds here" in session.get_text()) == (after < 0.75)
