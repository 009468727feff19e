"""`netattack attack-network`: attack the whole network, and report the change in accuracy."""

from argparse import ArgumentParser, ArgumentTypeError, Namespace
from collections.abc import Iterator
from pathlib import Path

from ..attack_specs.untargeted import GLOBAL_ATTACKS
from ..attacks.global_attack import attack_network, validate_network_size
from ..core.errors import InputError, check_seed
from ..core.network import Network
from ..evaluation.accuracy_curve import compute_accuracy_curve, get_evaluation_nodes
from ..evaluation.flip_statistics import compute_flip_statistics
from ..io.writers import WRITERS, get_writer, save
from ..models.splits import describe_network_split
from ..models.victim_specs import EVASION, POISONING, SETTINGS, SUPERVISED_NAMES
from ..models.victims import resolve_victim
from ..runtime.atomic_write import validate_output_path
from ..scenes.exports import attach_evaluation_split
from ..scenes.global_attack_run import describe_accuracy_change, describe_flip_statistics
from .outputs import print_notes, show_progress
from .source import add_network_arguments, load_network_from_arguments

SUFFIXES = [writer.suffix for writer in WRITERS.values()]
LOSSES = [loss for spec in GLOBAL_ATTACKS.values() for loss in spec.losses]


def add_arguments(parser: ArgumentParser) -> None:
    add_network_arguments(parser)
    parser.add_argument("--method", choices=GLOBAL_ATTACKS, default="meta", help="default: meta")
    parser.add_argument(
        "--budget",
        type=_parse_budget,
        default=0.05,
        help="flips, or a fraction of the links (default: 5%%)",
    )
    parser.add_argument(
        "--model",
        choices=SUPERVISED_NAMES,
        default="gcn",
        help="to attack and evaluate (default: gcn)",
    )
    parser.add_argument(
        "--setting", choices=SETTINGS, help="default: evasion for prbcd, otherwise poisoning"
    )
    parser.add_argument("--loss", choices=LOSSES, help="for meta (default: tanh-margin)")
    parser.add_argument("--seed", type=int, default=0)
    parser.add_argument(
        "--json", action="store_true", help="print the saved-attack format, with no evaluation"
    )
    parser.add_argument(
        "--save", type=Path, metavar="FILE", help=f"the network and split: {', '.join(SUFFIXES)}"
    )


def _parse_budget(text: str) -> float:
    """Return an int for a number of flips, or a float for a fraction or percentage of the links."""
    try:
        if text.endswith("%"):
            return float(text[:-1]) / 100
        return int(text) if text.isdigit() else float(text)
    except ValueError:
        message = f"must be a count or a fraction, such as 250 or 5%; got {text!r}"
        raise ArgumentTypeError(message) from None


def _generate_omission_notes(network: Network, path: Path, setting: str) -> Iterator[str]:
    """Yield a note on each thing that the reported accuracy needs and the file `path` lacks."""
    if get_writer(path).drops_features(network):
        yield (
            f"{path} cannot hold the features, so a model trained on it has another accuracy. "
            "Save as .npz to keep them."
        )
    if setting == EVASION:
        yield (
            f"Under evasion the model is trained on the clean network, not on {path}. "
            "--budget 0 saves that network with the same split."
        )


def run_command(arguments: Namespace) -> None:
    method = arguments.method
    seed = arguments.seed
    output_path = arguments.save
    if output_path and output_path.suffix.lower() not in SUFFIXES:
        raise InputError(f"--save must end in one of {', '.join(SUFFIXES)}; got {output_path}.")
    if output_path:
        validate_output_path(output_path)
    check_seed(seed)
    network = load_network_from_arguments(arguments)
    spec = GLOBAL_ATTACKS[method]
    validate_network_size(network, spec, seed)
    if output_path:
        get_writer(output_path).check_can_store(network)
    if not arguments.json:
        get_evaluation_nodes(network, seed)  # raises before the attack if there are none
    setting = arguments.setting or (EVASION if spec.assumes_fixed_weights else POISONING)
    victim = resolve_victim(arguments.model, seed=seed, setting=setting)
    trace = attack_network(
        network,
        method=method,
        budget=arguments.budget,
        model=victim.get_clean_model(network) if spec.reads_model else None,
        seed=seed,
        loss=arguments.loss,
        progress=show_progress,
    )
    if output_path:
        save(
            attach_evaluation_split(trace.network_at(len(trace.flips)), network, seed), output_path
        )
        print_notes(_generate_omission_notes(network, output_path, setting))
    print_notes(network.notes)
    if arguments.json:
        print(trace.to_json())
        return
    article = "the retrained" if setting == POISONING else "the"
    curve = compute_accuracy_curve(trace, victim, points=1)
    victim_phrase = f"{article} {victim.spec.title}"
    print(describe_accuracy_change(spec.title, network, curve, -1, victim_phrase))
    if trace.stop_reason:
        print(f"It stopped short of {trace.budget:,} flips: {trace.stop_reason}.")
    print(describe_flip_statistics(compute_flip_statistics(network, trace.link_flips, seed)))
    print(f"The split is {describe_network_split(network)}.")
