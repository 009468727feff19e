"""The Compare page: its tables and downloads, and the control of its batch."""

import itertools
from io import StringIO
from types import SimpleNamespace
from typing import ClassVar

import pandas as pd
import pytest
from hypothesis import strategies as st
from hypothesis.stateful import invariant

import netattack as na
from netattack.core.formatting import format_duration
from netattack.experiments import comparison_batch
from netattack.experiments.arguments import build_experiment
from netattack.experiments.comparison_batch import ComparisonBatch
from netattack.experiments.journal import Journal
from netattack.experiments.runner import run_trials
from netattack.experiments.workers import open_executor
from netattack.runtime import batch as batch_module
from netattack.runtime.batch import BatchState
from netattack.ui.compare.settings import build_attack_settings
from tests.ui.app_session import SEQUENCES, AppSession, PageMachine

FAST_QUERY = {"network": "karate", "attacks": "dice", "count": "2", "budget": "2"}


def get_batches(session):
    batches = session.app.session_state["batches"].values()
    return [batch for batch in batches if isinstance(batch, ComparisonBatch)]


class CompareMachine(PageMachine):
    page = "compare"
    initial_query: ClassVar = FAST_QUERY | {"victims": "grarep"}  # the fastest to retrain
    widget_strategies: ClassVar = {
        "Network": st.sampled_from(["Dolphins", "Karate club"]),
        "Task": st.sampled_from(["Community deception", "Node classification"]),
        "Attacks": st.lists(st.sampled_from(["dice", "fga-direct"]), unique=True),
        "Victims": st.just(["line"]),
        "How many": st.integers(1, 2),
        "Budget": st.integers(1, 2),
        "95% intervals": st.booleans(),
    }
    finished_batches = frozenset()

    @invariant()
    def check_finished_batches_are_kept(self):
        finished_batches = {
            batch for batch in get_batches(self.session) if batch.get_status().fraction == 1
        }
        assert finished_batches >= self.finished_batches
        self.finished_batches = finished_batches


TestCompare = CompareMachine.TestCase
TestCompare.settings = SEQUENCES


def test_finished_comparison_is_not_rerun_after_switching_networks(monkeypatch):
    session = AppSession("compare", victims="grarep", **FAST_QUERY)
    table = session.get_component_data("Table (CSV)")
    session.set_widget("Network", "Dolphins")
    monkeypatch.setattr(ComparisonBatch, "start", pytest.fail)
    session.set_widget("Network", "Karate club")
    assert session.get_component_data("Table (CSV)") == table


@pytest.mark.parametrize(
    ("tab", "label"), [("table", "Table"), ("margins", "Margins"), ("targets", "Each target")]
)
def test_csv_download_has_the_network_name_and_the_settings(tab, label):
    session = AppSession("compare", **FAST_QUERY | {"tab": tab, "seed": "1"})
    file = session.get_component_data(f"{label} (CSV)")
    assert file["name"].startswith("Karate-club-")
    row = pd.read_csv(StringIO(file["text"])).iloc[0]
    setting_columns = ["network", "seed", "task", "setting", "target_kind", "target_count"]
    assert row[setting_columns].tolist() == [
        "Karate club",
        1,
        "classification",
        "poisoning",
        "uniform",
        2,
    ]


def test_partial_comparison_is_labelled_in_text_figure_and_download(monkeypatch):
    session = AppSession("compare", **FAST_QUERY)
    get_outcomes = ComparisonBatch.get_outcomes
    last_trial = get_batches(session)[0].experiment.trials[-1]
    monkeypatch.setattr(
        ComparisonBatch,
        "get_outcomes",
        lambda batch: [outcome for outcome in get_outcomes(batch) if outcome.trial != last_trial],
    )
    session.wait_until_idle()
    assert "Partial: 1 of 2 targets" in session.get_text()
    assert (
        "partial: 1 of 2" in session.get_figure("success-rate")["layout"]["xaxis"]["title"]["text"]
    )
    file = session.get_component_data("Table (CSV)")
    assert file["name"].endswith("-seed0-comparison-partial-1-of-2-targets.csv")
    assert set(pd.read_csv(StringIO(file["text"]))["note"]) == {"partial: 1 of 2 targets"}


@pytest.fixture
def submitted_batches(monkeypatch):
    """The batches that the page last submitted. Comparisons wait for Run, and nothing runs them."""
    submitted = []

    def replace_batches(batches):
        submitted[:] = batches

    monkeypatch.setattr("netattack.ui.background._submit_batches", replace_batches)
    monkeypatch.setattr(comparison_batch, "estimate_experiment_seconds", lambda *_: 25)
    return submitted


def get_progress_text(session):
    return next(node.proto.text for node in session.list_elements() if node.type == "progress")


def test_cancelled_and_resumed_run_show_the_same_measured_estimate(submitted_batches, monkeypatch):
    clock = itertools.count(step=600)
    monkeypatch.setattr(batch_module, "time", SimpleNamespace(monotonic=clock.__next__))
    session = AppSession("compare", **FAST_QUERY)
    assert "will take about 25 seconds" in session.get_text()
    session.get_widgets()["Run"].click().run()
    [batch] = submitted_batches
    batch.claim_task()()
    expected = f"{format_duration(600 * batch.get_status().counts.remaining)} left"
    session.click_button("Cancel")
    assert get_progress_text(session).startswith("Stopped")
    assert get_progress_text(session).endswith(expected)
    session.get_widgets()["Resume"].click().run()
    assert batch.get_status().state is BatchState.RUNNING
    assert get_progress_text(session).endswith(expected)


def test_run_continues_on_other_pages_and_pauses_for_other_settings(submitted_batches):
    session = AppSession("compare", **FAST_QUERY)
    session.get_widgets()["Run"].click().run()
    [batch] = submitted_batches
    for label, other_value, original_value in ("Budget", 3, 2), ("Attacks", [], ["dice"]):
        session.set_widget(label, other_value)
        assert batch not in submitted_batches
        session.get_widgets()[label].set_value(original_value).run()
        assert submitted_batches == [batch]
        assert "Cancel" in session.get_widgets()
    submitted_batches.clear()
    session.navigate_to("learn")
    assert submitted_batches == [batch]


def test_removing_a_network_discards_its_batches():
    session = AppSession("compare", **FAST_QUERY | {"network": "karate~detected"})
    assert get_batches(session)
    session.navigate_to("data")
    session.click_button(
        next(label for label in session.get_widgets() if label.startswith("Remove"))
    )
    assert not get_batches(session)
    assert session.app.session_state["persistent_batch"] is None


@pytest.mark.parametrize(
    ("victim", "options"),
    [("gcn", {}), ("line", {"defence": "low-rank-pruning"}), ("deepwalk", {"task": "community"})],
)
def test_table_row_opens_the_same_victim_with_the_same_verdict_at_every_step(victim, options):
    attacks = ["fga-indirect", "dice"]
    targets = ["Fork", "SN100"]
    experiment = build_experiment(
        na.load("dolphins"), attacks, [victim], targets, budget=5, preset="fast", **options
    )
    with open_executor(1) as (executor, worker_count):
        outcomes = [
            outcome
            for outcome in run_trials(experiment, Journal(experiment), executor, worker_count)
            if outcome and outcome.trial.attack.name in attacks
        ]
    assert any(outcome.step for outcome in outcomes)
    for outcome in outcomes:
        attack_settings = build_attack_settings(experiment, outcome)
        scene = attack_settings.build_scene(attack_settings.get_trace_job().get())
        fooled_steps = [
            step for step in range(attack_settings.step + 1) if scene.verdict(step).fooled
        ]
        assert fooled_steps == ([outcome.step] if outcome.step else [])
        assert bool(scene.verdict(0).wrong) == bool(outcome.exclusion)
        assert scene.accuracy() == outcome.accuracy


def test_control_curve_is_drawn_before_the_attack_curves():
    traces = AppSession("compare", **FAST_QUERY).get_figure("success-rate")["data"]
    assert [trace["name"] for trace in traces] == ["No flips", "DICE"]
