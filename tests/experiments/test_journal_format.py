"""The serialization of tasks and results in work.jsonl."""

import json
from pathlib import Path

import pytest

import netattack as na
from netattack.evaluation.accuracy import Accuracy
from netattack.experiments.arguments import build_experiment
from netattack.experiments.journal import Journal
from netattack.experiments.journal_format import decode_result, decode_task
from netattack.experiments.tasks import AccuracyTask, AttackTask, DroppedLinksTask, PredictionTask

SAVED_DIRECTORY = Path(__file__).parents[1] / "data" / "comparison-v2"


@pytest.fixture(scope="module")
def experiment():
    settings = json.loads((SAVED_DIRECTORY / "settings.json").read_bytes())
    return build_experiment(
        na.load("karate"), settings["attacks"], settings["victims"], settings["targets"]
    )


def test_saved_attacks_and_predictions_are_written_again_byte_for_byte(experiment, tmp_path):
    lines = (SAVED_DIRECTORY / "work.jsonl").read_text().split("\n")[1:]
    lines = [line for line in lines if '"accuracy"' not in line]  # format 3 adds to those
    journal = Journal(experiment, tmp_path / "work.jsonl")
    task_types = set()
    for entry in map(json.loads, lines):
        task = decode_task(entry["work"], experiment)
        results = [decode_result(task, value) for value in entry["answers"]]
        journal.record_results(task, entry["targets"], results)
        task_types.add(type(task))
    assert (tmp_path / "work.jsonl").read_text().split("\n")[1:] == lines
    assert task_types == {AttackTask, PredictionTask}


def test_measurements_of_a_victim_are_read_back_as_equal_values(experiment, tmp_path):
    victim = experiment.victims[0]
    path = tmp_path / "work.jsonl"
    expected = {
        AccuracyTask(victim): Accuracy(0.75, 0.5, 4, (2, 2), (2, 1)),
        DroppedLinksTask(victim): 0,
    }
    for task, result in expected.items():
        Journal(experiment, path).record_results(task, [3], [result])
    reopened = Journal(experiment, path)
    assert {task: reopened.get_result(task, 3) for task in expected} == expected
