"""The `attack-network` command."""

import json
import re
import subprocess
import sys
from dataclasses import replace
from importlib.util import find_spec
from pathlib import Path

import pytest

import netattack as na
from netattack.cli import main
from netattack.datasets.prepare import keep_largest_component

DEEPROBUST_SCRIPT = """
import json, sys, benchmarks.robust
from deeprobust.graph.data import Dataset
data = Dataset(sys.argv[1], "cora")
print(json.dumps([data.adj.tolil().rows.tolist(), data.labels.tolist(), data.features.nnz]))
"""


def test_command_prints_the_trace_and_saves_the_attacked_network(capsys, tmp_path):
    main(f"attack-network karate --budget 10% --seed 1 --json --save {tmp_path}/a.npz".split())
    expected = na.attack_network(na.load("karate"), budget=7, seed=1)
    assert json.loads(capsys.readouterr().out) == json.loads(expected.to_json())
    assert na.load(tmp_path / "a.npz").fingerprint == expected.network_at(7).fingerprint


@pytest.mark.slow
def test_the_saved_network_alone_gives_the_accuracy_printed(capsys, tmp_path):
    dolphins = na.load("dolphins")
    source = tmp_path / "in.npz"
    na.save(replace(dolphins, features=dolphins.degrees[:, None]), source)
    main(f"attack-network {source} --budget 15 --seed 2 --save {tmp_path}/a.npz".split())
    accuracy = re.search(r"gets (\S+) of", capsys.readouterr().out)[1]
    main(f"attack-network {tmp_path}/a.npz --budget 0 --seed 2".split())
    printed = capsys.readouterr().out
    assert f"gets {accuracy} of" in printed
    assert "given with the network" in printed


def test_notes_name_what_the_saved_file_omits(capsys, tmp_path):
    karate = na.load("karate")
    source = tmp_path / "in.npz"
    na.save(replace(karate, features=karate.degrees[:, None]), source)
    command = f"attack-network {source} --method random --json --save {tmp_path}/a"
    main(f"{command}.npz".split())
    assert not capsys.readouterr().err
    main(f"{command}.gexf --setting evasion".split())
    features_note, evasion_note = capsys.readouterr().err.splitlines()
    assert "a.gexf cannot hold the features" in features_note
    assert "trained on the clean network" in evasion_note


def test_summary_reports_the_accuracy_and_the_flips(capsys):
    main(["attack-network", "karate", "--method", "dice", "--budget", "4"])
    printed = capsys.readouterr().out
    assert "DICE: after 4 flips, 5.1% of the links, the retrained GCN gets" in printed
    assert "It added" in printed


@pytest.mark.parametrize(
    ("command", "message"),
    [
        ("karate --budget many", "a count or a fraction"),
        ("karate --budget 150%", "budget must be"),
        ("karate --save a.png", "--save must end in"),
        ("karate --method dice --loss cross-entropy", "no option 'loss'"),
        ("neural", "two node classes"),
    ],
)
def test_an_error_prints_one_line(command, message, capsys):
    with pytest.raises(SystemExit):
        main(["attack-network", *command.split()])
    error = capsys.readouterr().err
    assert message in error
    assert error.count("\n") == 1


@pytest.mark.skipif(not find_spec("deeprobust"), reason="needs DeepRobust, as the benchmarks do")
def test_deeprobust_loads_the_attacked_network(tmp_path):
    main(f"attack-network cora --method random --json --save {tmp_path}/cora.npz".split())
    command = [sys.executable, "-c", DEEPROBUST_SCRIPT, tmp_path]
    printed = subprocess.check_output(command, cwd=Path(__file__).parents[2], text=True)
    network = na.attack_network(na.load("cora"), method="random").network_at(263)
    network = keep_largest_component(network)  # as DeepRobust does
    rows = [network.get_neighbors(node).tolist() for node in range(network.n_nodes)]
    assert json.loads(printed.splitlines()[-1]) == [
        rows,
        network.labels.tolist(),
        network.features.nnz,
    ]
