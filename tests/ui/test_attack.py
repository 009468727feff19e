"""The Attack page: stepping, manual flips, and saving and reopening an attack."""

import json
import sys
from io import StringIO
from pathlib import Path
from typing import ClassVar
from urllib.parse import parse_qsl

import numpy as np
import pandas as pd
import pytest
from hypothesis import strategies as st
from hypothesis.stateful import rule

import netattack as na
from netattack.scenes.messages import FALLBACK_MODEL_NOTICE
from netattack.traces.url_format import serialize_perturbations
from tests.ui.app_session import SEQUENCES, AppSession, PageMachine

UPLOADER_LABEL = "Open a saved attack"
FAST_QUERY = {"embedding": "grarep", "tab": "files"}


def read_flip_table(session):
    return pd.read_csv(StringIO(session.get_component_data("Flips (CSV)")["text"]), dtype=str)


def download_attack_json(session):
    return session.get_component_data("Saved attack (JSON)")["text"]


def upload_attack_json(session, text):
    session.set_widget(UPLOADER_LABEL, ("attack.json", text.encode(), "application/json"))


def flip_target_link(session, name):
    """In manual mode, flip the link between the target and the node `name`."""
    session.set_widget("to", name)


class AttackMachine(PageMachine):
    page = "attack"
    initial_query: ClassVar = {"network": "karate", "budget": "3"} | FAST_QUERY
    button_prefixes = "First", "Back", "Next", "Last", "Undo", "Let"
    widget_strategies: ClassVar = {
        "Target": st.sampled_from(["5", "12", "30"]),
        "Attack": st.sampled_from(["FGA", "DICE", "Greedy"]),
        "Mode": st.just("Direct: the target's links"),
        "Budget": st.integers(1, 4),
        "Your turn": st.booleans(),
    }

    def take_snapshot(self, session):
        return [element for element in session.take_snapshot() if element[0] != UPLOADER_LABEL]

    @rule(name=st.sampled_from(["1", "2", "33", "34"]))
    def flip_link_manually(self, name):
        self.session.set_widget("Your turn", True)
        before = read_flip_table(self.session)
        flip_target_link(self.session, name)
        after = read_flip_table(self.session)
        # A manual flip raises the budget, which every row holds.
        kept_rows = after[: len(before)].drop(columns="budget")
        assert kept_rows.equals(before.drop(columns="budget")) or before.empty
        assert after["by"][len(before) :].tolist() in ([], ["hand"])

    @rule()
    def save_and_reopen(self):
        expected_flips = read_flip_table(self.session).drop(columns="score")
        expected_step = self.session.query.get("step", "0")
        other_session = AppSession("attack", network="karate", budget="1", **FAST_QUERY)
        upload_attack_json(other_session, download_attack_json(self.session))
        assert read_flip_table(other_session).drop(columns="score").equals(expected_flips)
        assert other_session.query["step"] == expected_step


TestAttack = AttackMachine.TestCase
TestAttack.settings = SEQUENCES


def test_saved_attack_reopens_at_its_step_with_its_authors():
    session = AppSession("attack", target="Zig", budget="4", step="2", **FAST_QUERY)
    other_session = AppSession("attack", network="karate", **FAST_QUERY)
    upload_attack_json(other_session, download_attack_json(session))
    assert other_session.query.items() >= session.query.items()
    assert "flips" not in other_session.query
    assert "FGA added" in other_session.get_text()


def test_file_keeps_flips_that_its_method_would_not_reproduce():
    document = json.loads((Path(__file__).parents[1] / "data" / "trace-v1.json").read_text())
    session = AppSession("attack", **FAST_QUERY)
    upload_attack_json(session, json.dumps(document | {"method": "walk", "mode": "direct"}))
    for current_session in session, AppSession("attack", **session.query):
        table = read_flip_table(current_session)
        assert table[["source", "target"]].to_numpy().tolist() == [
            flip["names"] for flip in document["flips"]
        ]
        assert table["score"].astype(float).tolist() == pytest.approx(
            [flip["score"] for flip in document["flips"]], rel=1e-5
        )
        assert set(table["by"]) == {"walk"}


def test_file_with_unavailable_model_shows_fallback_notice_after_reload():
    network = na.load("karate")
    custom_model = na.train_gcn(network, split=(np.arange(0, 34, 2), np.arange(1, 9, 2)))
    session = AppSession("attack", **FAST_QUERY)
    upload_attack_json(session, na.attack(network, "5", budget=2, model=custom_model).to_json())
    assert FALLBACK_MODEL_NOTICE in session.get_text()
    assert FALLBACK_MODEL_NOTICE in AppSession("attack", **session.query).get_text()


def test_fga_baseline_exceeds_the_budget_and_manual_attack_keeps_its_budget():
    network = na.load("dolphins")
    trace = na.attack(network, "Grin", budget=30)
    fooled_step = na.Scene(trace).compute_effects().fooled_step
    useless_flip = network.build_flip(
        network.get_node_index("Zig"), network.get_node_index("Quasi")
    )
    manual_flips = [
        useless_flip,
        *(network.build_flip(*flip.pair) for flip in trace.flips[:fooled_step]),
    ]
    session = AppSession(
        "attack",
        target="Grin",
        turn="on",
        flips=serialize_perturbations(manual_flips),
        **FAST_QUERY,
    )
    assert fooled_step > 10
    assert (
        f"in {fooled_step + 1} flips; FGA needs {fooled_step} flips. FGA wins."
        in session.get_text()
    )
    upload_attack_json(session, download_attack_json(session))
    assert session.get_widgets()["Budget"].value == 10


def test_each_flip_keeps_its_author_when_manual_and_automatic_flips_alternate():
    session = AppSession("attack", budget="5", step="1", **FAST_QUERY)
    for name in "Zig", "Wave":
        session.set_widget("Your turn", True)
        flip_target_link(session, name)
        session.click_button("Let FGA finish")
        session.click_button("Next")
    expected = ["fga", "hand", "fga", "hand", "fga"]
    assert read_flip_table(session)["by"].tolist() == expected
    assert read_flip_table(AppSession("attack", **session.query))["by"].tolist() == expected


def test_url_sets_the_author_of_each_flip():
    session = AppSession("attack", flips="3-17~fga~0_25.4-9", budget="3", **FAST_QUERY)
    assert read_flip_table(session)["by"].tolist() == ["fga", "hand", "fga"]


def test_undo_reverts_last_flip_and_discarded_flips_are_reported():
    session = AppSession("attack", turn="on", **FAST_QUERY)
    for name in "Zig", "Wave", "Zig":
        flip_target_link(session, name)
    assert "was flipped at step 1" in session.get_text()
    session.click_button("First")
    flip_target_link(session, "Web")
    assert "Your flip is step 3" in session.get_text()
    session.click_button("Undo")
    assert read_flip_table(session)["target"].tolist() == ["Zig", "Wave"]
    session.set_widget("Target", "Grin")
    assert "That dropped 2 flips of yours" in session.get_text()


def test_mode_constrains_manual_flips_and_fga_and_manual_mode_clears_rival():
    session = AppSession("attack", mode="indirect", rival="dice", budget="2", **FAST_QUERY)
    session.set_widget("Your turn", True)
    assert "rival" not in session.query
    flip_target_link(session, "Whitetip")
    assert "none of the links of Whitetip" in session.get_text()
    assert read_flip_table(session).empty
    indirect_trace = na.attack(na.load("dolphins"), "Whitetip", mode="indirect", budget=100)
    # In unlimited mode, three flips suffice.
    assert na.Scene(indirect_trace).compute_effects().fooled_step is None
    assert "In indirect mode, FGA fails even with 100 flips" in session.get_text()
    flip_target_link(session, "Zig")
    session.set_widget("Mode", "Direct: the target's links")
    assert "That dropped 1 flip of yours" in session.get_text()


def test_documented_example_url_shows_a_successful_attack():
    documentation = (Path(__file__).parents[2] / "docs" / "dashboard.md").read_text(
        encoding="utf-8"
    )
    query = documentation.split("`/?")[1].split("`")[0]
    assert (
        "Retrained DeepWalk is fooled" in AppSession("attack", **dict(parse_qsl(query))).get_text()
    )


def test_manual_flips_discarded_by_another_page_can_be_restored():
    session = AppSession("attack", turn="on", flips="58-25.58-31", step="2", **FAST_QUERY)
    session.navigate_to("data")
    session.set_widget("Network", "Karate club")
    session.navigate_to("attack")
    assert "That dropped 2 flips of yours" in session.get_text()
    session.click_button("Bring them back")
    assert (session.query["network"], session.query["flips"]) == ("dolphins", "58-25.58-31")
    assert "That dropped" not in session.get_text()


def test_url_with_flips_that_violate_the_mode_does_not_count():
    session = AppSession(
        "attack", mode="indirect", turn="on", flips="58-25.58-31.58-39", **FAST_QUERY
    )
    assert "This game does not count" in session.get_text()
    assert read_flip_table(session)["score"].isna().all()


def test_attack_with_rival_on_detected_communities_reopens_in_another_session():
    session = AppSession(
        "attack", network="karate~detected", rival="dice", budget="2", **FAST_QUERY
    )
    other_session = AppSession("attack", budget="1", **FAST_QUERY)
    upload_attack_json(other_session, download_attack_json(session))
    assert other_session.query.items() >= session.query.items()


def test_missing_gensim_is_reported_and_the_rest_of_the_page_renders(monkeypatch):
    monkeypatch.setitem(sys.modules, "gensim.models", None)
    session = AppSession("attack", network="karate", seed="77", budget="1", **FAST_QUERY)
    session.click_button("Confirm with gensim")
    assert "gensim is not installed" in session.get_text()
    assert session.get_component_data("Flips (CSV)")
