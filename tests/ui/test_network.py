"""The Whole network page: its curves and map, cancellation, and size limits."""

from typing import ClassVar

import numpy as np
import pytest
from hypothesis import strategies as st

import netattack as na
from netattack.evaluation.accuracy_curve import (
    compute_accuracy_curve,
    evaluate_victim,
    get_evaluation_nodes,
)
from netattack.models.victims import resolve_victim
from netattack.ui.data.dataset_spec import DatasetSpec
from netattack.ui.session_datasets import SessionDataset
from tests.ui.app_session import SEQUENCES, AppSession, PageMachine, hide_results

FAST_QUERY = {"network": "karate", "attacks": "meta.dice", "percent": "4", "retrainings": "2"}


class GlobalAttackMachine(PageMachine):
    page = "network"
    other_page = "data"
    initial_query: ClassVar = FAST_QUERY
    widget_strategies: ClassVar = {
        "Attacks": st.lists(st.sampled_from(["meta", "dice"]), unique=True),
        "Budget": st.sampled_from([3, 4]),
        "Setting": st.sampled_from(["Poisoning: retrained", "Evasion: weights fixed"]),
        "Retrainings": st.integers(1, 2),
        "Flips": st.integers(0, 2),
    }


TestGlobalAttack = GlobalAttackMachine.TestCase
TestGlobalAttack.settings = SEQUENCES


def get_curves_by_name(session):
    return {trace["name"]: trace for trace in session.get_figure("accuracy-curves")["data"][:-1]}


def get_job_step(job):
    """Return the step of one of the page's cached jobs, or None for any other job."""
    return job.call[3] if job.call[0].__name__ == "<lambda>" and len(job.call) > 3 else None


def test_page_matches_library_curve_and_marks_newly_misclassified_nodes():
    network = na.load("karate")
    session = AppSession("network", **FAST_QUERY)
    trace = na.attack_network(network, budget=3)
    expected = compute_accuracy_curve(trace, retrainings=2)
    assert get_curves_by_name(session)["Metattack variant"]["y"] == pytest.approx(
        expected.mean, abs=1e-5
    )
    assert get_curves_by_name(session)["Clean"]["y"][0] == pytest.approx(expected.mean[0], abs=1e-5)
    was_correct, is_correct = (
        evaluate_victim(resolve_victim("gcn"), network, trace.network_at(step), 0).predictions
        == network.labels
        for step in (0, 3)
    )
    newly_misclassified = np.intersect1d(
        np.flatnonzero(was_correct & ~is_correct), get_evaluation_nodes(network, 0)
    ).tolist()
    assert session.get_figure("damage-map")["data"][-1]["customdata"] == newly_misclassified != []
    session.set_widget("Flips", 0)
    assert session.get_figure("damage-map")["data"][-1]["customdata"] == []


def test_cancel_keeps_finished_steps_and_labels_the_results_as_partial(monkeypatch):
    session = AppSession("network", **FAST_QUERY)
    with monkeypatch.context() as patch:
        hide_results(patch, lambda job: get_job_step(job) == 3)
        session.app.run()
        session.click_button("Cancel")  # the page becomes idle only if no job is pending
        assert "So far. Metattack variant: after 2 flips" in session.get_text()
        assert "unfinished" in str(session.get_figure("accuracy-curves")["layout"])
        session.get_widgets()["Resume"].click().run()
        assert "Cancel" in session.get_widgets()
    session.wait_until_idle()
    assert "So far" not in session.get_text()


def test_accuracy_axis_stays_near_the_only_point_after_an_early_cancel(monkeypatch):
    session = AppSession("network", **FAST_QUERY)
    hide_results(monkeypatch, lambda job: get_job_step(job) in (1, 2, 3))
    session.app.run()
    session.click_button("Cancel")
    [accuracy] = get_curves_by_name(session)["Metattack variant"]["y"]
    lowest, highest = session.get_figure("accuracy-curves")["layout"]["yaxis"]["range"]
    assert 0 < lowest < accuracy < highest < 1.01


def test_uploaded_attack_is_charted_with_the_builtin_attacks():
    network = na.load("karate")
    session = AppSession("network", **FAST_QUERY)
    attacked = network.apply_flips([network.build_flip(0, 33), network.build_flip(0, 1)])
    session.app.session_state["library"] = [
        SessionDataset("own-1", DatasetSpec(attacked), attacked)
    ]
    session.wait_until_idle()
    session.set_widget("Another tool's attack", network.title)
    assert set(get_curves_by_name(session)) == {"Clean", "Your pair", "Metattack variant", "DICE"}
    assert "It added 1 link and removed 1" in session.get_text()
    assert "order in your pair is ours" in session.get_text()
    assert "load its split" in session.get_text()


def test_oversized_network_is_rejected_before_any_job_starts():
    session = AppSession("network", network="pubmed", attacks="meta.prbcd")
    assert "PR-BCD takes networks of up to 5,000 nodes" in session.get_text()
    assert "Cancel" not in session.get_widgets()
