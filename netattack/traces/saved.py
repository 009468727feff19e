"""The saved-attack format, described in docs/formats.md."""

import json
from collections.abc import Iterator, Mapping, Sequence
from contextlib import contextmanager
from dataclasses import replace
from typing import Any

from ..core.errors import MAX_SEED, InputError, check_integer, check_seed
from ..core.network import Flip, Network
from ..core.perturbation import Perturbation, get_perturbation_type
from ..datasets.catalogue import CATALOGUE, load_builtin
from ..io.parsed_graph import FILE_ID_ATTRIBUTE
from .consistency import check_node_names
from .migrations import upgrade_document
from .model_record import ModelRecord

FORMAT = "netattack-trace"
VERSION = 2
SETTING_FIELDS = ("method", "mode", "options", "budget", "seed", "given", "stop_reason")
# The fields of a `Trace` that are saved without conversion, under the same key.
VERBATIM_FIELDS = (*SETTING_FIELDS, "target", "secret", "view")
MALFORMED_FILE_ERRORS = (
    AttributeError,
    KeyError,
    TypeError,
    ValueError,
    OverflowError,
    RecursionError,
)


def encode_trace(source: Network, fields: Mapping[str, Any]) -> str:
    """Return the JSON text of the trace on `source` that has `fields`."""
    names = source.names
    target = fields["target"]
    record = fields["model_record"]
    document = {
        "format": FORMAT,
        "version": VERSION,
        "network": {
            "builtin": source.builtin,
            "title": source.title,
            "nodes": source.n_nodes,
            "links": source.n_links,
            "fingerprint": source.fingerprint,
        },
        **{key: fields[key] for key in VERBATIM_FIELDS},
        "target_name": None if target is None else names[target],
        "model": None if record is None else record._asdict(),
        "flips": [perturbation.to_json_entry(names) for perturbation in fields["flips"]],
    }
    return json.dumps(document, indent=1, default=dict)


@contextmanager
def translate_read_errors(file_name: str) -> Iterator[None]:
    """Convert an error from decoding a saved attack to an `InputError` that names `file_name`."""
    try:
        yield
    except InputError as error:
        raise InputError(f"{file_name}: {error}") from error
    except json.JSONDecodeError as error:
        raise InputError(f"{file_name}, line {error.lineno}: not valid JSON.") from error
    except MALFORMED_FILE_ERRORS as error:
        raise InputError(f"{file_name} is not a saved attack, or it is damaged.") from error


def decode_trace(
    data: bytes, network: Network | None, other_networks: tuple[Network, ...]
) -> dict[str, Any]:
    """Return the keyword arguments of `Trace` for the JSON `data`. `Trace` validates their values.

    The source is `network`, or else the built-in network that `data` names, or else the matching
    one of `other_networks`. It is None if there is no network to try.
    """
    document = json.loads(data)
    if document["format"] != FORMAT:
        raise KeyError("format")
    check_integer("version", document["version"], 1, MAX_SEED)
    if document["version"] > VERSION:
        raise InputError(
            f"it has format version {document['version']}, and this netattack reads up to "
            f"{VERSION}. Upgrade netattack to open it."
        )
    upgrade_document(document)
    if document["target"] is None and document["mode"] is not None:
        raise ValueError("mode must be null if target is null.")
    source, names = _find_network(document["network"], network, other_networks)
    perturbations = [_decode_perturbation(entry) for entry in document["flips"]]
    check_node_names(_list_named_nodes(document, perturbations), names)
    return {key: document[key] for key in VERBATIM_FIELDS} | {
        "flips": perturbations,
        "model_record": _decode_model_record(**document["model"]) if document["model"] else None,
        "source": source,
    }


def _decode_perturbation(entry: Mapping[str, Any]) -> Perturbation:
    return get_perturbation_type(entry.get("kind", Flip.kind)).from_json_entry(entry)


def _list_named_nodes(
    document: dict[str, Any], perturbations: Sequence[Perturbation]
) -> Iterator[tuple[int, str]]:
    """Yield the index and the saved name of the target, and of each perturbation's nodes."""
    if document["target"] is not None or document["target_name"] is not None:
        yield document["target"], document["target_name"]
    for perturbation, entry in zip(perturbations, document["flips"], strict=True):
        yield from zip(perturbation.nodes, entry["names"], strict=True)


def _decode_model_record(
    seed: int | None, logits: list[float], name: str = "gcn", defence: str | None = None
) -> ModelRecord:
    check_seed(0 if seed is None else seed)
    return ModelRecord(seed, tuple(map(float, logits)), str(name), defence and str(defence))


def _find_network(
    saved: dict[str, Any], network: Network | None, other_networks: tuple[Network, ...]
) -> tuple[Network | None, tuple[str, ...] | None]:
    """Return the network that `saved` describes, and the names that its nodes had then."""
    if network is None and saved["builtin"] in CATALOGUE:
        network = load_builtin(saved["builtin"])
    candidates = other_networks if network is None else (network,)
    for candidate in candidates:
        if names := _find_saved_names(candidate, saved["fingerprint"]):
            return candidate, names
    if not candidates:
        return None, None
    first = candidates[0]
    raise InputError(
        f"it was saved on {saved['title']!r} ({saved['nodes']:,} nodes, {saved['links']:,} "
        f"links), which does not match {first.title!r} ({first.n_nodes:,} nodes, "
        f"{first.n_links:,} links). Load the same network, with its nodes in the same order."
    )


def _find_saved_names(network: Network, fingerprint: str) -> tuple[str, ...] | None:
    """Return the node names, or else the file's bare ids, that give `network` `fingerprint`."""
    if network.fingerprint == fingerprint:
        return network.names
    file_ids = network.attributes.get(FILE_ID_ATTRIBUTE)
    if file_ids is None:
        return None
    renamed = replace(network, names=tuple(file_ids))
    return renamed.names if renamed.fingerprint == fingerprint else None
