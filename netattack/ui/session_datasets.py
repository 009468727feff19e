"""The networks that a session has uploaded, generated or changed."""

import secrets
import weakref
from threading import Timer
from typing import NamedTuple

import streamlit as st

from ..core.errors import InputError
from ..core.network import Network
from ..runtime.jobs import evict_network_results
from .data.dataset_spec import DatasetSpec, parse_dataset_spec
from .session_batches import discard_batches

UPLOAD_PREFIX = "own"  # begins the name of an uploaded network
EVICTION_DELAY_SECONDS = 300  # lets the jobs that were running at the session's end finish


class SessionDataset(NamedTuple):
    name: str  # in URLs
    spec: DatasetSpec
    network: Network


def get_datasets() -> list[SessionDataset]:
    """Return the session's mutable list of every version of every network, oldest first."""
    return st.session_state.setdefault("library", [])


def load_from_spec(spec: DatasetSpec) -> Network:
    """Return the network of `spec`. A new one joins the session's list, unless it is built in."""
    for dataset in get_datasets():
        if dataset.spec == spec:
            return dataset.network
    network = spec.load_network()
    if not network.builtin:
        name = spec.to_query_value() or f"{UPLOAD_PREFIX}-{secrets.token_hex(4)}"
        get_datasets().append(SessionDataset(name, spec, network))
    return network


def load_by_name(name: str) -> Network:
    """Return the network that a URL calls `name`. Another session's upload raises `InputError`."""
    if not name.startswith(UPLOAD_PREFIX):
        return load_from_spec(parse_dataset_spec(name))
    for dataset in get_datasets():
        if dataset.name == name:
            return dataset.network
    raise InputError("It names an uploaded network: load that on the Data page.")


def resolve_dataset(network: Network) -> SessionDataset:
    """Return the dataset of `network`, after adding it to the session's list if it is new."""
    if network.builtin:
        return SessionDataset(network.builtin, DatasetSpec(network.builtin), network)
    if not any(dataset.network is network for dataset in get_datasets()):
        load_from_spec(DatasetSpec(network))
    return next(dataset for dataset in get_datasets() if dataset.network is network)


def list_selectable_datasets(current_network: Network) -> list[SessionDataset]:
    """Return the most recently used version of each network. Back and Forward reach the others."""
    datasets_by_source = st.session_state.setdefault("library_offers", {})
    for dataset in get_datasets():
        _register_for_eviction(dataset.network)
        if dataset.network is current_network or dataset.spec.source not in datasets_by_source:
            datasets_by_source[dataset.spec.source] = dataset
    return list(datasets_by_source.values())


def remove_network(network: Network) -> None:
    """Remove every version of `network` from the session, with its batches and cached results."""
    source = resolve_dataset(network).spec.source
    st.session_state["library_offers"].pop(source)
    for dataset in [dataset for dataset in get_datasets() if dataset.spec.source == source]:
        get_datasets().remove(dataset)
        _register_for_eviction.clear(dataset.network)
        discard_batches(dataset.network)
        evict_network_results(dataset.network)


def _schedule_eviction(network: Network) -> None:
    """Evict the cached results about `network` after `EVICTION_DELAY_SECONDS`."""
    # `remove_network` evicts at once, and the timer must not then keep the network in memory.
    network_reference = weakref.ref(network)

    def evict_if_alive() -> None:
        live_network = network_reference()
        if live_network:
            evict_network_results(live_network)

    timer = Timer(EVICTION_DELAY_SECONDS, evict_if_alive)
    timer.daemon = True
    timer.start()


@st.cache_resource(
    scope="session", on_release=_schedule_eviction, hash_funcs={Network: id}, show_spinner=False
)
def _register_for_eviction(network: Network) -> Network:
    """Have the results about `network` evicted from the shared cache after the session ends."""
    return network
