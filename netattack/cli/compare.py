"""`netattack compare`: run attacks against victims, and print a summary of the table."""

import sys
import warnings
from argparse import ArgumentParser, Namespace
from collections.abc import Sequence
from pathlib import Path

import pandas as pd

from ..core.success_criterion import RULES
from ..evaluation.targets import TARGET_KINDS
from ..experiments import compare
from ..experiments.attack_variants import PAPER_ATTACKS, list_attack_names
from ..models.defences import DEFENCES
from ..models.embeddings import PRESETS
from ..models.splits import describe_network_split
from ..models.victim_specs import POISONING, SETTINGS, TASKS, VICTIMS
from .outputs import print_notes, show_progress
from .source import add_network_arguments, load_network_from_arguments

# Passed to `compare` unchanged, under the same names.
FORWARDED_ARGUMENTS = (
    "out", "attacks", "victims", "count", "budget", "task", "preset", "defence", "setting", "rule",
    "seed", "jobs", "scheduler",
)  # fmt: skip


def add_arguments(parser: ArgumentParser) -> None:
    add_network_arguments(parser)
    parser.add_argument(
        "--out", type=Path, required=True, metavar="DIR", help="results; run again to resume"
    )
    parser.add_argument(
        "--attacks",
        nargs="+",
        default=PAPER_ATTACKS,
        metavar="A",
        help=", ".join(list_attack_names()),
    )
    parser.add_argument(
        "--victims", nargs="+", metavar="V", help=f"{', '.join(VICTIMS)} (default: gcn deepwalk)"
    )
    parser.add_argument(
        "--targets",
        nargs="+",
        default=["uniform"],
        metavar="T",
        help="uniform, hubs, bridges, or names",
    )
    parser.add_argument("--count", type=int, help="how many targets (default: the paper's number)")
    parser.add_argument("--budget", type=int, default=20, help="the most flips (default: 20)")
    parser.add_argument("--task", choices=TASKS, default="classification")
    parser.add_argument("--preset", choices=PRESETS, default="paper")
    parser.add_argument("--defence", choices=DEFENCES)
    parser.add_argument(
        "--setting", choices=SETTINGS, help="default: poisoning, which retrains after each flip"
    )
    parser.add_argument(
        "--rule", choices=RULES, default="confirmed", help="single is the paper's one retraining"
    )
    parser.add_argument("--seed", type=int, default=0)
    parser.add_argument("--jobs", type=int, help="worker processes (default: one for each core)")
    parser.add_argument("--scheduler", metavar="ADDRESS", help="run on this Dask cluster")


def run_command(arguments: Namespace) -> None:
    settings = {name: getattr(arguments, name) for name in FORWARDED_ARGUMENTS}
    network = load_network_from_arguments(arguments)
    targets = arguments.targets
    is_node_name = targets[0] in network.index_by_name and targets[0] not in TARGET_KINDS
    if len(targets) == 1 and not is_node_name:
        targets = targets[0]  # `compare` takes a kind of target as a string, and nodes as a list
    with warnings.catch_warnings():
        warnings.showwarning = lambda message, *_, **__: print_notes([message])
        table = compare(network, targets=targets, progress=show_progress, **settings)
    print_notes(network.notes)
    # Omit the columns for each budget and each class, and those that the last line states.
    summary = table.filter(regex=r"^(?!asr_\d|setting|split)[^[]*$")
    if not arguments.defence:
        summary = summary.drop(columns="dropped_links", errors="ignore")
    _print_table(summary)
    class_tables = _split_class_columns(table, network.class_names)
    if class_tables:
        print()
        _print_table(pd.concat(class_tables).sort_index(kind="stable"))
    print(
        f"By {arguments.setting or POISONING}. The split is {describe_network_split(network)}.",
        file=sys.stderr,
    )


def _split_class_columns(table: pd.DataFrame, class_names: Sequence[str]) -> list[pd.DataFrame]:
    """Return a table for each class of target, from the columns such as `asr[NAME]`."""
    return [
        table[["attack", "victim"]].assign(
            **{"class": name},
            **{measure: table[f"{measure}[{name}]"] for measure in ("recall", "targets", "asr")},
        )
        for name in class_names
        if f"asr[{name}]" in table
    ]


def _print_table(table: pd.DataFrame) -> None:
    print(table.to_string(index=False, na_rep="", float_format="{:.2f}".format))
