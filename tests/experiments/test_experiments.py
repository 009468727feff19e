"""`compare`: its measures, its executors, and resuming it."""

import json
import subprocess
import sys
import time
from concurrent.futures import ThreadPoolExecutor

import numpy as np
import pandas as pd
import pytest

import netattack as na
from netattack.evaluation.accuracy import Accuracy, compute_victim_accuracy
from netattack.experiments import runner, tables
from netattack.experiments.arguments import build_experiment
from netattack.experiments.comparison_batch import ComparisonBatch
from netattack.experiments.journal import Journal
from netattack.experiments.tasks import AccuracyTask, AttackTask, PredictionTask
from netattack.experiments.trial import Outcome, run_trial
from netattack.models.victims import resolve_victim
from netattack.runtime.batch import BatchState

SETTINGS = {
    "attacks": ["fga-direct", "dice"],
    "victims": ["gcn", "deepwalk"],
    "count": 4,
    "budget": 6,
    "preset": "fast",
}
COMMAND = "compare dolphins --attacks fga-direct dice --count 4 --budget 6 --preset fast"


@pytest.fixture(scope="module")
def expected_directory(tmp_path_factory):
    """The directory to which `expected_table` is saved."""
    return tmp_path_factory.mktemp("one-worker")


@pytest.fixture(scope="module")
def expected_table(expected_directory):
    return na.compare(na.load("dolphins"), jobs=1, out=expected_directory, **SETTINGS)


def read_journal_lines(directory):
    path = directory / "work.jsonl"
    return path.read_text().split("\n")[1:] if path.exists() else []


def find_fooled_step(victim, trace):
    """Return the first fooled step by the confirmed rule, 0 for an excluded target, or infinity."""
    label = trace.network.labels[trace.target]
    for step in range(7):
        runs = [step + index * 10_001 for index in range(5)]
        if step:
            runs = [0, *runs[:4]]
        network = trace.network_at(step)
        predictions = [
            victim.predict_targets(network, [trace.target], run).argmax() for run in runs
        ]
        is_wrong = np.array(predictions) != label
        if step == 0 and is_wrong.any():
            return 0
        if is_wrong[0] and is_wrong.sum() >= 3:
            return step
    return np.inf


@pytest.mark.slow
def test_the_table_follows_the_definitions(expected_table):
    network = na.load("dolphins")
    experiment = build_experiment(network, ["dice"], ["deepwalk"], "uniform", 4)
    victim = resolve_victim("deepwalk", preset="fast")
    all_steps = [
        find_fooled_step(victim, na.attack(network, target, method="dice", budget=6))
        for target in experiment.targets
    ]
    steps = [step for step in all_steps if step != 0]
    row = expected_table.set_index(["attack", "victim"]).loc["dice", "deepwalk"]
    assert row["targets"] == len(steps)
    assert row["aml"] == pytest.approx(np.minimum(steps, 6).mean())
    assert row["asr"] == row["asr_6"] == pytest.approx(np.isfinite(steps).mean())
    assert row["asr_3"] == pytest.approx(np.mean(np.array(steps) <= 3))
    assert expected_table["attack"].tolist() == ["fga-direct"] * 2 + ["dice"] * 2 + ["control"] * 2


def test_intervals_match_printed_tables():
    assert tables.estimate_success_rate(7, 9) == pytest.approx([7 / 9, 0.4526, 0.9368], abs=1e-4)
    half_width = 2.776 * np.sqrt(2.5 / 5)
    flips = np.array([5.0, 6, 9, 7, 8])
    assert tables.estimate_mean_flips(flips, 8) == pytest.approx([7, 7 - half_width, 8], abs=1e-3)
    assert tables.estimate_mean_flips(np.array([3.0, 3]), 20) == (3, 3, 3)


@pytest.mark.slow
@pytest.mark.usefixtures("expected_table")
def test_a_trace_is_computed_once_for_all_victims(expected_directory):
    entries = [json.loads(line) for line in read_journal_lines(expected_directory)]
    traces = [
        (*entry["work"], target)
        for entry in entries
        if len(entry["work"]) == 1
        for target in entry["targets"]
    ]
    assert 0 < len(traces) == len(set(traces)) <= 8


@pytest.mark.slow
def test_two_workers_give_the_same_table(expected_table):
    table = na.compare(na.load("dolphins"), jobs=2, **SETTINGS)
    pd.testing.assert_frame_equal(table, expected_table, check_exact=True)


@pytest.mark.slow
def test_a_dask_cluster_gives_the_same_table_after_losing_a_worker(expected_table, tmp_path):
    distributed = pytest.importorskip("distributed")
    with distributed.LocalCluster(
        n_workers=0, host="127.0.0.1", dashboard_address="127.0.0.1:0", processes=True
    ) as cluster:
        command = [sys.executable, "-m", "distributed.cli.dask_worker", cluster.scheduler_address]
        command += ["--nthreads", "1", "--no-nanny", "--no-dashboard"]
        command += ["--host", "127.0.0.1", "--dashboard-address", "127.0.0.1:0"]
        workers = [subprocess.Popen(command, stderr=subprocess.DEVNULL) for _ in range(2)]

        def kill_one_worker(finished_count, total):
            if finished_count == total // 3:
                workers[0].kill()

        try:
            cluster.wait_for_workers(2, timeout=120)
            table = na.compare(
                na.load("dolphins"),
                scheduler=cluster.scheduler_address,
                progress=kill_one_worker,
                **SETTINGS,
            )
            assert workers[0].wait(10) == -9
        finally:
            for worker in workers:
                worker.kill()
    pd.testing.assert_frame_equal(table, expected_table, check_exact=True)


@pytest.mark.slow
@pytest.mark.usefixtures("expected_table")
def test_a_killed_run_resumes_and_loses_no_result(expected_directory, tmp_path):
    command = [sys.executable, "-m", "netattack", *COMMAND.split()]
    command += ["--jobs", "1", "--out", tmp_path]
    process = subprocess.Popen(command)
    while len(read_journal_lines(tmp_path)) < 15 and process.poll() is None:
        time.sleep(0.01)
    process.kill()
    assert process.wait() == -9
    before = read_journal_lines(tmp_path)
    with (tmp_path / "work.jsonl").open("a") as journal_file:
        journal_file.write('\n{"work":["gcn",1,[[3,')  # as if the kill had truncated a line
    subprocess.run(command, check=True, capture_output=True)
    after = read_journal_lines(tmp_path)
    assert after[: len(before)] == before
    assert not set(before) & set(after[len(before) :])
    for name in "summary.csv", "curves.csv", "per_target.csv":
        assert (tmp_path / name).read_bytes() == (expected_directory / name).read_bytes()


@pytest.mark.slow
@pytest.mark.usefixtures("expected_table")
def test_other_settings_and_foreign_directories_are_refused(expected_directory, tmp_path):
    network = na.load("dolphins")
    with pytest.raises(na.InputError, match=r"other settings \(budget\)"):
        na.compare(network, out=expected_directory, jobs=1, **SETTINGS | {"budget": 5})
    with pytest.raises(na.InputError, match=r"other settings \(network"):
        na.compare(
            network.apply_flips([na.Flip(0, 1, True)]), out=expected_directory, jobs=1, **SETTINGS
        )
    (tmp_path / "thesis.tex").touch()
    with pytest.raises(na.InputError, match="holds other files"):
        na.compare(network, out=tmp_path, jobs=1, **SETTINGS)
    (tmp_path / "settings.json").write_text('{"format": 4}')
    with pytest.raises(na.InputError, match="newer netattack"):
        na.compare(network, out=tmp_path, jobs=1, **SETTINGS)


def test_a_trace_that_ends_early_counts_as_the_whole_budget():
    experiment = build_experiment(na.load("karate"), ["dice"], ["grarep"], ["1"], budget=4)
    journal = Journal(experiment)
    journal.record_results(AttackTask(experiment.attacks[0]), [0], [()])
    outcomes = filter(None, runner.run_trials(experiment, journal, ThreadPoolExecutor(1), 1))
    summary = tables.build_summary_table(experiment, outcomes)
    assert summary.loc[0, ["asr", "aml"]].tolist() == [0, 4]


def test_communities_are_matched_to_classes():
    victim = resolve_victim("deepwalk", task="community")
    assert compute_victim_accuracy(victim, na.load("dolphins")).share > 0.9
    with pytest.raises(na.InputError, match="supervised"):
        na.compare(na.load("dolphins"), task="community", victims=["gcn"])


@pytest.mark.slow
def test_comparison_batch_resumes_after_cancel_and_matches_compare(expected_table):
    batch = ComparisonBatch(build_experiment(na.load("dolphins"), targets="uniform", **SETTINGS))
    batch.start()
    task = batch.claim_task()
    batch.cancel()
    task()
    assert batch.claim_task() is None
    batch.start()
    fractions = []
    while task := batch.claim_task():
        fractions.append(batch.get_status().fraction)
        task()
    assert 0 < fractions[0] < fractions[-1] < 1
    assert fractions == sorted(fractions)
    assert batch.get_status().state is BatchState.FINISHED
    pd.testing.assert_frame_equal(
        tables.build_summary_table(batch.experiment, batch.get_outcomes()),
        expected_table.loc[:, :"transferred"],
    )


def simulate_trial(errors, rule="confirmed"):
    """Return the exclusion or the fooled step of a trial of two flips.

    The victim misclassifies the target at each (step, index of the retraining) in `errors`.
    """
    experiment = build_experiment(na.load("karate"), ["dice"], ["gcn"], ["1"], budget=2, rule=rule)
    generator = run_trial(experiment, experiment.trials[0])
    requested_steps = []
    result = None
    try:
        while True:
            task = generator.send(result)
            match task:
                case AccuracyTask():
                    result = Accuracy(0.9, 0.5, 100)
                case AttackTask():
                    result = na.Flip(0, 1, False), na.Flip(0, 2, False)
                case PredictionTask():
                    step = len(task.flips)
                    result = int((step, requested_steps.count(step)) in errors)
                    requested_steps.append(step)
    except StopIteration as stop:
        return stop.value.exclusion or stop.value.step


def test_one_misclassifying_retraining_is_not_a_success():
    assert simulate_trial({(1, 0)}) is None
    assert simulate_trial({(1, 0)}, rule="single") == 1
    assert simulate_trial({(1, 0), (1, 4), (2, 0), (2, 2), (2, 4)}) == 2
    assert simulate_trial({(1, 1), (1, 2), (1, 3), (1, 4)}) is None
    assert simulate_trial({(0, 3)}) == "unstable"
    assert simulate_trial({(0, index) for index in range(5)}) == "misclassified"


@pytest.mark.slow
def test_the_control_retrains_and_the_confirmed_rule_lowers_its_success_rate():
    network = na.planted(150, mixing=0.4, seed=1)
    settings = {"attacks": ["dice"], "victims": ["line"], "budget": 4, "count": 40, "jobs": 1}
    single, confirmed = (
        na.compare(network, rule=rule, preset="fast", **settings).iloc[1]
        for rule in ("single", "confirmed")
    )
    assert confirmed["asr"] < single["asr"]
    assert confirmed["unstable"] > 0
    assert confirmed[["targets", "unstable", "misclassified"]].sum() == 40


def test_a_victim_that_only_guesses_gets_no_success_rate():
    network = na.load("polbooks").with_classes(np.random.default_rng(0).random(105) < 0.25)
    table = na.compare(network, attacks=["dice"], victims=["gcn"], count=4, jobs=1)
    assert table[["asr", "aml"]].isna().all(axis=None)
    assert (table["note"] == tables.EXCLUSION_NOTES["guessing"]).all()
    assert (table["clean_accuracy"] < 0.8).all()


def test_an_unfinished_run_counts_only_targets_that_every_attack_has_finished():
    experiment = build_experiment(na.load("karate"), ["dice"], ["gcn"], [3, 4, 5], budget=5)
    finished = [
        ("dice", 3, None),
        ("control", 3, None),
        ("dice", 4, 1),
        ("dice", 5, 1),
        ("control", 5, None),
    ]
    trials = {(trial.attack.name, trial.target): trial for trial in experiment.trials}
    outcomes = [
        Outcome(trials[attack, target], Accuracy(1, 0.5, 20), step=step)
        for attack, target, step in finished
    ]
    row = tables.build_summary_table(experiment, outcomes).iloc[0]
    assert row[["targets", "asr", "note"]].tolist() == [1, 0, "partial: 1 of 3 targets"]
