"""The table of margins, and its figure."""

import numpy as np
import pytest

import netattack as na
from netattack.experiments.arguments import build_experiment
from netattack.experiments.margins import build_margin_jobs, build_margin_table
from netattack.figures.comparison import plot_margin_boxes


def test_margins_are_those_of_the_attacked_model_and_all_are_plotted():
    network = na.load("karate")
    experiment = build_experiment(
        network, ["fga-direct"], ["gcn"], ["5", "9", "30"], budget=2, setting="evasion"
    )
    table = build_margin_table(
        experiment, {trial: job.get() for trial, job in build_margin_jobs(experiment).items()}
    )
    model = na.train_gcn(network)
    for row in table.itertuples():
        trace = na.attack(network, row.target, mode="direct", budget=2)
        index = network.get_node_index(row.target)
        probabilities = [
            model.predict_proba(trace.network_at(step))[index, network.labels[index]]
            for step in (0, 2)
        ]
        assert [row.before, row.after] == pytest.approx(2 * np.array(probabilities) - 1)
    plotted = [box["y"] for box in plot_margin_boxes(table, {"gcn": "GCN"})["data"]]
    assert np.allclose(plotted, [table["before"], table["after"]], atol=1e-5)
