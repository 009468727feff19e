"""The Link privacy page: the deletion sweep, and the hiding of selected links."""

from dataclasses import replace
from io import StringIO
from typing import ClassVar

import numpy as np
import pandas as pd
import pytest
from hypothesis import strategies as st

import netattack as na
from netattack.link_prediction.deletion_experiment import DeletionExperiment
from netattack.link_prediction.predictors import PREDICTORS
from netattack.link_prediction.sweep_jobs import SWEEP_FRACTIONS
from netattack.ui.link_privacy.settings import LinkPrivacySettings
from tests.ui.app_session import SEQUENCES, AppSession, PageMachine, hide_results


@pytest.fixture(autouse=True)
def shorten_training(monkeypatch):
    monkeypatch.setattr("netattack.link_prediction.auto_encoder.EPOCHS", 2)


class SweepMachine(PageMachine):
    page = "links"
    initial_query: ClassVar = {"network": "karate", "repeats": "2"}
    widget_strategies: ClassVar = {
        "Method": st.sampled_from(["secrets", "sweep"]),
        "Deleted share f": st.sampled_from(SWEEP_FRACTIONS),
        "Preference α": st.integers(-20, 20),
        "Index": st.sampled_from(["AA", "PA"]),
        "Leave deleted links out": st.booleans(),
        "Test share": st.sampled_from([0.15, 0.5]),
        "Seed": st.integers(0, 2),
    }


class SecretsMachine(PageMachine):
    page = "links"
    initial_query: ClassVar = {"network": "karate", "section": "secrets"}
    button_prefixes = "First", "Back", "Next", "Last"
    widget_strategies: ClassVar = {
        "Network": st.sampled_from(["Dolphins", "Karate club"]),
        "Budget": st.integers(1, 8),
        "Decoy links": st.integers(0, 1),
        "Step": st.integers(0, 1),
        "Secret links": st.lists(st.just((0, 10)), max_size=1),  # a link in both networks
    }


TestSweep = SweepMachine.TestCase
TestSweep.settings = SEQUENCES
TestSecrets = SecretsMachine.TestCase
TestSecrets.settings = SEQUENCES


def test_each_fraction_shows_the_library_curve():
    session = AppSession("links", network="karate", repeats="2")
    table = na.deletion_sweep(na.load("karate"), fractions=SWEEP_FRACTIONS, repeats=2)
    for fraction in SWEEP_FRACTIONS:
        session.set_widget("Deleted share f", fraction)
        traces = session.get_figure("precision-by-alpha")["data"]
        highlighted_trace = next(trace for trace in traces if trace["line"]["width"] > 3)
        expected = table[(table["index"] == "RA") & (table["fraction"] == fraction)]["precision"]
        assert highlighted_trace["y"] == pytest.approx(expected.tolist(), abs=1e-5)


def test_partial_sweep_is_labelled_in_text_figures_and_download(monkeypatch):
    session = AppSession("links", network="karate", repeats="3")
    assert "Partial" not in str(session.take_snapshot())
    complete_file = session.get_component_data("Table (CSV)")
    assert complete_file["name"] == "Karate-club-deletion-sweep-seed0.csv"
    settings = pd.read_csv(StringIO(complete_file["text"])).loc[0, ["network", "repeats", "seed"]]
    assert settings.tolist() == ["Karate club", 3, 0]

    hide_results(
        monkeypatch, lambda job: job.call[0] is DeletionExperiment.run_repeat and job.call[2] >= 3
    )
    session.get_widgets()["Repeats"].set_value(5).run()
    assert "Partial: 3 of 5 repeats. With 30%" in session.get_text()
    for key in "precision-by-alpha", "top-guesses":
        assert session.get_figure(key)["layout"]["title"]["text"] == "Partial: 3 of 5 repeats"
    partial_file = session.get_component_data("Table (CSV)")
    assert partial_file["name"] == "Karate-club-deletion-sweep-seed0-partial-3-of-5.csv"
    expected = pd.read_csv(StringIO(complete_file["text"]))
    expected = expected.assign(partial=True, repeats_done=3, repeats_planned=5)
    pd.testing.assert_frame_equal(
        pd.read_csv(StringIO(partial_file["text"])), expected, check_like=True
    )

    session.click_button("Cancel")  # the page becomes idle only if no job is pending
    assert session.get_component_data("Table (CSV)") == partial_file
    monkeypatch.undo()
    session.click_button("Resume")
    assert "5 of 5 repeats" in session.get_text()


@pytest.mark.parametrize("network", ["dolphins", "polbooks"])
def test_example_secrets_drop_in_rank_and_every_deleted_link_is_drawn(network):
    session = AppSession("links", network=network, section="secrets")
    ranks = np.array([trace["y"] for trace in session.get_figure("secret-ranks")["data"]])
    assert (ranks[:, -1] > 10 * ranks[:, 0]).all()
    deleted_trace = next(
        trace for trace in session.get_figure("secret-links")["data"] if trace["name"] == "Deleted"
    )
    assert deleted_trace["x"].count(None) == ranks.shape[1] - 1


def test_thirteenth_secret_is_rejected_with_a_notice():
    twelve_secrets = ".".join(f"0-{node}" for node in range(1, 13))
    session = AppSession(
        "links", network="karate", section="secrets", secrets=twelve_secrets, budget="2"
    )
    session.set_widget("One end", "20")
    session.set_widget("The other end", "30")
    assert "room for 12 secrets" in session.get_text()
    session.click_button("Dismiss")
    session.set_widget("Secret links", [*session.get_widgets()["Secret links"].value, (32, 33)])
    assert "room for 12 secrets" in session.get_text()
    assert session.query["secrets"] == twelve_secrets
    assert len(session.get_widgets()["Secret links"].value) == 12


def set_estimated_seconds(monkeypatch, name, seconds):
    slow_predictor = replace(PREDICTORS[name], estimate_seconds=lambda network: seconds)
    monkeypatch.setitem(PREDICTORS, name, slow_predictor)


def test_slow_sweep_shows_its_time_estimate_and_then_a_preview(monkeypatch):
    set_estimated_seconds(monkeypatch, "Jaccard", 1.0)
    session = AppSession("links", network="karate", extra="Jaccard", index="Jaccard")
    assert "This sweep will take about 3 minutes" in session.get_text()
    assert "Table (CSV)" not in str(session.take_snapshot())

    with monkeypatch.context() as patch:
        hide_results(
            patch,
            lambda job: (
                job.call[0] is DeletionExperiment.run_repeat and job.call[4] == SWEEP_FRACTIONS
            ),
        )
        sweep = LinkPrivacySettings(na.load("karate"), extra=("Jaccard",)).sweep
        for job in sweep.build_preview_jobs(0.3).values():
            job.get()
        session.get_widgets()["Run"].click().run()
        figure = session.get_figure("precision-by-alpha")
    assert figure["layout"]["title"]["text"].startswith("Partial: the first repeat, at one f")
    preview_trace = [trace for trace in figure["data"] if "dash" in trace.get("line", {})][-1]
    expected = na.deletion_sweep(
        na.load("karate"), alphas=preview_trace["x"], fractions=0.3, indices="Jaccard", repeats=1
    )
    assert preview_trace["y"] == pytest.approx(expected["precision"].tolist(), abs=1e-5)
    session.wait_until_idle()
    assert "Jaccard precision is" in session.get_text()
    assert "Partial" not in str(session.take_snapshot())


def test_report_lists_the_worst_predictor_first_and_waits_to_run_a_slow_one(monkeypatch):
    set_estimated_seconds(monkeypatch, "GAE", 100.0)
    session = AppSession("links", network="karate", section="secrets", secrets="0-1", against="RA")
    assert "Partial: without GAE" in session.get_text()
    assert (
        session.get_component_data("Ranks (CSV)")["name"]
        == "Karate-club-hide-links-private-ranks-partial.csv"
    )
    session.click_button("Run")
    expected = na.secret_ranks(na.hide_links(na.load("karate"), [(0, 1)], budget=40, against="RA"))
    table = pd.read_csv(StringIO(session.get_component_data("Ranks (CSV)")["text"]))
    assert table["rank"].tolist() == expected["rank"].tolist()
    assert table.loc[0, "network":].tolist() == ["Karate club", 40, "RA", 0]
    assert f"Of 10 predictors, {expected['index'][0]} comes closest" in session.get_text()
    session.set_widget("Hide from", [])
    assert "at least one index" in session.get_text()


def test_cost_chart_matches_the_table_for_each_deletion_method():
    session = AppSession("links", network="karate", section="secrets", budget="1", report="cost")
    table = pd.read_csv(StringIO(session.get_component_data("Costs (CSV)")["text"]))
    clustering_traces = [
        trace for trace in session.get_figure("privacy-cost")["data"] if trace["xaxis"] == "x2"
    ]
    for trace, (_, rows) in zip(
        clustering_traces, table.groupby("method", sort=False), strict=True
    ):
        assert trace["y"] == rows["rank"].tolist()
        assert trace["x"][-1] == pytest.approx(-rows["clustering"].pct_change().iloc[-1], abs=1e-4)
