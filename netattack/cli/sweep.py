"""`netattack sweep`: write the table of `deletion_sweep` as CSV."""

from argparse import ArgumentParser, Namespace
from pathlib import Path

from ..core.errors import InputError
from ..io.csv_export import append_settings, encode_csv
from ..link_prediction.deletion_experiment import SAVED_SWEEP_SETTINGS
from ..link_prediction.predictors import PAPER_PREDICTOR_NAMES, PREDICTORS, Predictor
from ..link_prediction.summary import describe_best_alpha
from ..link_prediction.sweep import PAPER_ALPHAS, PAPER_FRACTIONS, deletion_sweep
from ..runtime.atomic_write import write_file
from .methods_file import run_file
from .outputs import print_notes, show_progress, validate_table_path
from .source import add_network_arguments, load_network_from_arguments

# Passed to `deletion_sweep` unchanged, under the same names.
FORWARDED_ARGUMENTS = (
    "alphas", "fractions", "repeats", "test_share", "top", "interval", "exclude_deleted", "auc",
    "seed", "jobs",
)  # fmt: skip


def add_arguments(parser: ArgumentParser) -> None:
    add_network_arguments(parser)
    parser.add_argument("--out", type=Path, required=True, metavar="FILE", help="the table, as CSV")
    parser.add_argument(
        "--alphas", nargs="+", type=float, default=PAPER_ALPHAS, help="default: -20 to 20"
    )
    parser.add_argument(
        "--fractions", nargs="+", type=float, default=PAPER_FRACTIONS, help="default: 0.01 to 0.4"
    )
    parser.add_argument(
        "--indices",
        nargs="+",
        default=PAPER_PREDICTOR_NAMES,
        metavar="NAME",
        help=f"from {', '.join(PREDICTORS)}, or FILE.py:FUNCTION (default: the first four)",
    )
    parser.add_argument("--repeats", type=int, default=100)
    parser.add_argument(
        "--test-share", type=float, default=0.1, help="the fraction of links to hide"
    )
    parser.add_argument(
        "--top", type=int, metavar="L", help="predictions (default: the number of hidden links)"
    )
    parser.add_argument(
        "--interval", type=float, default=0.01, help="the fraction deleted between degree updates"
    )
    parser.add_argument(
        "--exclude-deleted", action="store_true", help="deleted links are no candidates"
    )
    parser.add_argument("--auc", action="store_true", help="also compute the AUC")
    parser.add_argument("--seed", type=int, default=0)
    parser.add_argument("--jobs", type=int, help="threads (default: one for each core)")


def _resolve_predictor(argument: str) -> str | Predictor:
    """Return the function that `FILE.py:FUNCTION` names, or any other `argument` unchanged."""
    file, _, function_name = argument.rpartition(":")
    if not file:
        return argument
    predictor = run_file(Path(file)).get(function_name)
    if not callable(predictor):
        raise InputError(f"{file} has no function named {function_name!r}.")
    return predictor


def run_command(arguments: Namespace) -> None:
    validate_table_path(arguments.out, b"alpha,", "a sweep's table")
    settings = {name: getattr(arguments, name) for name in FORWARDED_ARGUMENTS}
    settings["indices"] = list(map(_resolve_predictor, arguments.indices))
    network = load_network_from_arguments(arguments)
    table = deletion_sweep(network, progress=show_progress, **settings)
    print_notes(network.notes)
    saved_settings = {name: settings[name] for name in ("repeats", *SAVED_SWEEP_SETTINGS)}
    write_file(arguments.out, encode_csv(append_settings(table, network.title, saved_settings)))
    has_default_predictors = arguments.indices == PAPER_PREDICTOR_NAMES
    summarized_predictors = ["RA"] if has_default_predictors else table["index"].unique()
    for predictor_name in summarized_predictors:
        print(describe_best_alpha(table, max(arguments.fractions), predictor_name))
