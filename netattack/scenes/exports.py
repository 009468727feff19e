"""Export of an attack as networks, as CSV tables and as a Python script."""

from collections.abc import Mapping
from keyword import iskeyword

import numpy as np

from ..attack_specs.targeted import TARGETED_ATTACKS
from ..core.network import Network
from ..core.perturbation import MANUAL_AUTHOR
from ..evaluation.accuracy import get_linked_test_nodes
from ..io.files import InputFile
from ..io.options import AmbiguousFileError, ReadOptions
from ..io.parsed_graph import ParsedGraph
from ..io.plausibility import check_plausibility
from ..models.splits import split_nodes
from ..models.victim_specs import CLASSIFICATION, EVASION
from ..models.victims import Victim
from ..runtime.file_names import build_file_name
from ..runtime.registry import Spec
from ..traces.difference import DIFF_METHOD
from ..traces.model_record import build_model_record
from ..traces.trace import Trace
from .scene import Scene


def attach_evaluation_split(network: Network, clean: Network, seed: int) -> Network:
    """Return `network` with the split on which an attack on all of `clean` is measured.

    That is the split of `clean`, given or drawn from `seed`, less its test nodes without links.
    """
    split = split_nodes(clean, seed)
    return network.with_split(split.train, split.validation, get_linked_test_nodes(clean, split))


def attach_victim_split(scene: Scene, network: Network) -> Network:
    """Return `network`, a step of `scene`, with the split that the scene's victim trains on."""
    victim = scene.victim
    if not network.split and _draws_training_nodes(victim, network):
        return network  # a given split would replace those draws, and so change the result
    split = split_nodes(network, victim.seed)
    # A retraining never sees the target's class.
    train, validation = (np.setdiff1d(part, scene.target) for part in split[:2])
    if victim.setting == EVASION or not len(train):
        return network.with_split(*split)
    return network.with_split(train, validation, np.union1d(split.test, [scene.target]))


def _draws_training_nodes(victim: Victim, network: Network) -> bool:
    """Whether `victim` is an embedding, whose classifier draws new nodes for each retraining."""
    if victim.spec.user_callable is None or victim.setting == EVASION:
        return victim.spec.is_embedding
    # Only its result tells whether a user's function gives a model or an embedding.
    return victim.task == CLASSIFICATION and victim.fit(network, run=0).is_embedding


def _get_attack_settings(trace: Trace) -> dict[str, object]:
    target_name = None if trace.target is None else trace.network.names[trace.target]
    return {
        "method": trace.method,
        "mode": trace.mode,
        "target_node": target_name,
        "budget": trace.budget,
        "options": _format_keywords(trace.options),
        "seed": trace.seed,
        "model": trace.model and trace.model.title,
        "model_seed": trace.model and trace.model.seed,
    }


def export_flips_csv(trace: Trace) -> bytes:
    """Return a CSV file with a row for each perturbation of `trace`, and the attack's settings."""
    import pandas as pd

    from ..io.csv_export import append_settings, encode_csv

    rows = [
        {
            "step": step,
            **perturbation.to_csv_row(trace.network.names),
            "score": np.nan if perturbation.by == MANUAL_AUTHOR else perturbation.score,
            "by": perturbation.by,
        }
        for step, perturbation in enumerate(trace.flips, start=1)
    ]
    table = pd.DataFrame(rows, columns=["step", "source", "target", "change", "score", "by"])
    return encode_csv(append_settings(table, trace.network.title, _get_attack_settings(trace)))


def get_view_settings(scene: Scene, step: int) -> dict[str, object]:
    """Return the settings that determine `scene.vectors(step)`."""
    victim = scene.victim
    return _get_attack_settings(scene.trace) | {
        "step": step,
        "victim": victim.spec.name,
        "setting": victim.setting,
        "defence": victim.defence and victim.defence.name,
        "task": victim.task,
        "preset": victim.preset,
        "dim": victim.embedding_dim,
    }


def export_embeddings_csv(network: Network, embeddings: np.ndarray, **settings: object) -> bytes:
    """Return a CSV file with each node's name, row of `embeddings` and class, then `settings`."""
    import pandas as pd

    from ..io.csv_export import append_settings, encode_csv

    table = pd.DataFrame(embeddings).add_prefix("x")
    table.insert(0, "node", network.names)
    if network.labels is not None:
        table["class"] = [
            network.class_names[label] if label >= 0 else None for label in network.labels
        ]
    return encode_csv(append_settings(table, network.title, settings))


def _is_identifier(name: str) -> bool:
    return name.isidentifier() and name.isprintable() and not iskeyword(name)


def _format_value(value: object) -> str:
    """Return `value` as a literal, or a user's function as its name, which is theirs to import."""
    if not isinstance(value, Spec):
        return repr(value)
    return value.name if value.user_callable and _is_identifier(value.name) else repr(value.name)


def _format_keywords(keywords: Mapping[str, object]) -> str:
    """Return `keywords` as arguments of a call. A saved attack may hold any key and value."""
    return ", ".join(
        f"{key}={_format_value(value)}" if _is_identifier(key) else "**" + repr({key: value})
        for key, value in keywords.items()
    )


def get_script_files(network: Network) -> tuple[str, str]:
    """Return the names of the files from which a script loads `network` and its attacked copy.

    Only the script for another tool's attack reads the second.
    """
    title = network.title
    return build_file_name(".npz", title), build_file_name(".npz", title, "attacked")


def _format_load_call(source: str, network: Network) -> str:
    """Return the call that loads `network` from `source`, with `force` if it is implausible."""
    graph = ParsedGraph(network.names, network.links)
    try:
        check_plausibility(InputFile(source, b""), graph, ReadOptions())
    except AmbiguousFileError:
        return f"na.load({source!r}, force=True)"
    return f"na.load({source!r})"


def _format_attack(scene: Scene) -> list[str]:
    """Return the statements that compute `trace` from the network `g`."""
    trace, network = scene.trace, scene.network
    target_name = network.names[scene.target]
    if trace.method == DIFF_METHOD:
        _, attacked_file = get_script_files(network)
        load_call = _format_load_call(attacked_file, trace.network_at(len(trace.flips)))
        call = f"na.diff(g, {load_call}, {target_name!r})"
        return [f"trace = replace({call}, seed={trace.seed})"]
    method = TARGETED_ATTACKS.get(trace.method, trace.method)
    settings = {"method": method, "mode": trace.mode, "budget": trace.budget, "seed": trace.seed}
    arguments = _format_keywords(settings | dict(trace.options))
    lines = []
    given_perturbations = trace.flips[: trace.given]
    if given_perturbations:
        expressions = (perturbation.to_python() for perturbation in given_perturbations)
        lines.append(f"start = [{', '.join(expressions)}]")
        arguments += ", start=start"
    record = build_model_record(scene.attacked_model.model, network, scene.target)
    if not record.is_plain_gcn or record.seed != trace.seed:
        training_arguments = _format_keywords({"seed": record.seed, "defence": record.defence})
        arguments += f", model=na.train(g, {record.name!r}, {training_arguments})"
    return [*lines, f"trace = na.attack(g, {target_name!r}, {arguments})"]


def export_python_script(scene: Scene, step: int) -> str:
    """Return a script that computes the trace of `scene`, and its vectors and figure at `step`."""
    network, victim = scene.network, scene.victim
    clean_file, _ = get_script_files(network)
    keywords = {
        "defence": scene.defence,
        "task": scene.task,
        "preset": victim.preset,
        "dim": victim.embedding_dim,
    }
    if victim.setting == EVASION:
        keywords["setting"] = EVASION
    arguments = f"{_format_value(victim.spec)}, {scene.projection!r}, {_format_keywords(keywords)}"
    lines = [
        *(["from dataclasses import replace", ""] if scene.trace.method == DIFF_METHOD else []),
        "import netattack as na",
        "",
        f"g = {_format_load_call(network.builtin or clean_file, network)}",
        *_format_attack(scene),
        f"scene = na.Scene(trace, {arguments})",
        f"vectors = scene.vectors({step})",
        f"figure = na.figure(scene, {step})  # figure.show() opens it",
    ]
    return "\n".join(lines)
