"""`netattack attack`: attack one node, and print the steps or the trace."""

from argparse import ArgumentParser, Namespace
from pathlib import Path

from ..attack_specs.targeted import TARGETED_ATTACKS
from ..attacks.targeted_attack import attack
from ..core.constraints import MODES
from ..models.defences import DEFENCES
from ..models.victim_specs import SUPERVISED_NAMES
from ..models.victims import resolve_victim
from ..scenes.messages import describe_step
from ..scenes.scene import Scene
from .outputs import print_notes, validate_html_path, write_slideshow
from .source import add_network_arguments, load_network_from_arguments


def add_arguments(parser: ArgumentParser) -> None:
    add_network_arguments(parser)
    parser.add_argument("--target", required=True, metavar="NAME", help="the node to hide")
    parser.add_argument(
        "--method",
        choices=TARGETED_ATTACKS,
        help="default: fga, or query for a model that is no plain GCN",
    )
    parser.add_argument("--mode", choices=MODES, help="default: the method's own")
    parser.add_argument(
        "--model", choices=SUPERVISED_NAMES, default="gcn", help="the one to attack"
    )
    parser.add_argument("--defence", choices=DEFENCES, help="inside that model")
    parser.add_argument("--budget", type=int, default=20, help="the most flips (default: 20)")
    parser.add_argument("--seed", type=int, default=0)
    parser.add_argument("--no-degree-test", action="store_true", help="for nettack")
    parser.add_argument("--json", action="store_true", help="print the saved-attack format")
    parser.add_argument("--html", type=Path, metavar="FILE", help="write an offline slideshow")


def run_command(arguments: Namespace) -> None:
    if arguments.html:
        validate_html_path(arguments.html)
    network = load_network_from_arguments(arguments)
    target = network.get_node_index(arguments.target)
    settings = {name: getattr(arguments, name) for name in ("method", "mode", "budget", "seed")}
    if arguments.no_degree_test:
        settings["degree_test"] = False
    victim = resolve_victim(arguments.model, defence=arguments.defence, seed=arguments.seed)
    trace = attack(network, target, model=victim.get_query_model(network), **settings)
    if arguments.html:
        write_slideshow(arguments.html, trace)
    print_notes(network.notes)
    if arguments.json:
        print(trace.to_json())
        return
    scene = Scene(trace)
    for step in range(scene.last_step + 1):
        print(f"{step:>3}  {describe_step(scene, scene.compute_effects(), step)}")
