"""Conversion between a saved attack and the Attack page's settings."""

import json
from collections.abc import Hashable
from contextlib import suppress
from dataclasses import replace
from typing import Any

from ...attack_specs.targeted import TARGETED_ATTACKS
from ...core.errors import InputError
from ...evaluation.targets import select_example_target
from ...models.victim_specs import EVASION
from ...scenes.attacked_model import resolve_attacked_model
from ...scenes.manual_attack import MAX_MANUAL_FLIPS
from ...traces.difference import DIFF_METHOD
from ...traces.trace import Trace
from .. import session_datasets
from ..networks import list_session_networks
from .settings import SAVED_VIEW_FIELDS, AttackSettings


def attach_view_settings(trace: Trace, settings: AttackSettings) -> Trace:
    """Return `trace` with the view in `settings`, and the URL value of its network, for saving."""
    view = {name: getattr(settings, name) for name in SAVED_VIEW_FIELDS}
    view["network"] = session_datasets.resolve_dataset(settings.network).spec.to_query_value()
    return replace(trace, view=view)


def parse_saved_attack(data: bytes, file_name: str) -> Trace:
    """Return the trace in the JSON `data`.

    Its network is the generated or changed one that its view names, or else one of this session's.
    """
    named_networks = []
    with suppress(ValueError, LookupError, TypeError, AttributeError, RecursionError):
        named_networks.append(session_datasets.load_by_name(json.loads(data)["view"]["network"]))
    return Trace.from_json(data, file_name, None, *named_networks, *list_session_networks())


def build_settings_from_trace(trace: Trace) -> AttackSettings:
    """Return settings with which the page shows exactly the flips of `trace`.

    Raises `InputError` if its network is not loaded or has no classes, or if it hides links.
    """
    if trace.source is None:
        raise InputError(
            "That attack was saved on a network from a file. Load it on the Data page."
        )
    trace.source.require_labels()
    if trace.secret:
        raise InputError("That file hides links, and this page shows attacks on nodes.")
    if trace.target is None or len(trace.flips) > MAX_MANUAL_FLIPS or trace.method == DIFF_METHOD:
        return _build_diff_settings(trace)
    # A user-defined attack is not in the registry.
    method = trace.method if trace.method in TARGETED_ATTACKS else "fga"
    mode = TARGETED_ATTACKS[method].resolve_mode(trace.mode)
    model, is_fallback_model = resolve_attacked_model(trace)
    is_manual = trace.given == trace.budget == len(trace.flips)
    view: dict[str, Any] = {"turn": is_manual, "step": len(trace.flips)}
    if not is_manual:
        view["budget"] = min(max(1, trace.budget), MAX_MANUAL_FLIPS)
    record = trace.model_record
    if record and not is_fallback_model and not record.is_plain_gcn:
        view |= {"embedding": record.name, "defence": record.defence, "setting": EVASION}
    view |= {name: value for name, value in trace.view.items() if name in SAVED_VIEW_FIELDS}
    settings = AttackSettings(
        trace.source, trace.target, method, mode, seed=trace.seed
    ).with_changes(
        model_seed=model.seed or 0,
        stand_in=is_fallback_model,
        degree_test=bool(trace.options.get("degree_test", True)),
        flips=trace.flips[: trace.given],
        **view,
    )
    # A file's values may have any type; the round trip through a query normalizes them.
    settings, _ = AttackSettings.parse_query(settings.to_query())
    settings = replace(settings, flips=trace.flips[: trace.given])
    if method == trace.method and _list_keys(settings.get_trace_job().get()) == _list_keys(trace):
        return settings
    # The method or the GCN has changed since the file was saved, so the URL lists every flip.
    return replace(
        settings, flips=trace.flips, budget=max(1, min(settings.budget, len(trace.flips)))
    )


def _list_keys(trace: Trace) -> list[Hashable]:
    return [perturbation.key for perturbation in trace.flips]


def _build_diff_settings(trace: Trace) -> AttackSettings:
    """Return settings that hold the attacked network, for a trace that a URL cannot describe.

    The attacked network is added to the session's datasets.
    """
    network = trace.network
    attacked = trace.network_at(len(trace.flips))
    first_endpoints = (perturbation.nodes[0] for perturbation in trace.flips)
    target = (
        next(first_endpoints, select_example_target(network))
        if trace.target is None
        else trace.target
    )
    attacked = replace(attacked, title=f"{network.title}, attacked")
    view = {name: value for name, value in trace.view.items() if name in SAVED_VIEW_FIELDS}
    settings = AttackSettings(network, target, seed=trace.seed, attacked=attacked).with_changes(
        **view
    )
    return AttackSettings.parse_query(settings.to_query())[0]
