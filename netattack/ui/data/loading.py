"""The loading that the Data page's widgets request, its last failure, and the waiting node table.

Widget callbacks only queue a request, because they cannot display a spinner.
"""

from collections.abc import Callable
from contextlib import suppress
from dataclasses import replace
from functools import partial
from typing import Literal, NamedTuple

import streamlit as st

from ...core.errors import InputError
from ...core.network import Network
from ...io.files import InputFile
from ...io.node_table import NodeTableMatch
from ...io.options import AmbiguousFileError, Reading, ReadOptions
from ...traces.matching import match_networks
from .. import session_datasets
from .dataset_spec import DatasetSpec, UploadedFiles
from .settings import DataSettings

type NetworkField = Literal["network", "attacked"]  # the setting that receives a loaded network


class LoadFailure(NamedTuple):
    """A request that raised `InputError`."""

    spec: DatasetSpec
    field: NetworkField
    message: str
    readings: tuple[Reading, ...]  # the possible answers if `message` is a question, or else empty
    is_encoding_error: bool
    current_network: Network  # at the time of the failure


class WaitingTable(NamedTuple):
    """A node table that will join the next network file."""

    file: InputFile
    mismatch_note: str = ""  # why it did not join the network that was current at its upload


def request_dataset(spec: DatasetSpec, field: NetworkField = "network") -> None:
    """Ask the next run to load `spec` into the setting `field`."""
    _get_request_queue().append(partial(_load_dataset, spec, field))


def request_attacked_file(file: InputFile) -> None:
    """Ask the next run to load `file` as the attacked copy of the current network."""
    _get_request_queue().append(partial(_load_attacked_file, file))


def request_node_table(file: InputFile) -> None:
    """Ask the next run to join `file` to the current network if it fits. Otherwise it waits."""
    st.session_state["waiting_table"] = WaitingTable(file)
    failure = get_load_failure()
    current_source = DataSettings.get_current().dataset_spec.source
    is_network_pending = (
        failure is not None
        and bool(failure.readings)
        and failure.field == "network"
        and failure.spec.source != current_source
    )
    if not is_network_pending:
        _get_request_queue().append(partial(_offer_waiting_table, is_new_network=False))


def run_requests() -> None:
    """Run the queued requests. One that fails keeps the settings and records a `LoadFailure`."""
    queue = _get_request_queue()
    while queue:
        with st.spinner("Preparing the network", show_time=True):
            queue[0]()
            del queue[0]  # only now, so that the next run repeats an interrupted request


def get_load_failure() -> LoadFailure | None:
    """Return the last failure, unless it was discarded or the current network has changed since."""
    failure = st.session_state.get("load_failure")
    if failure and failure.current_network is DataSettings.get_current().network:
        return failure
    return None


def discard_load_failure() -> None:
    """Forget the failure, and offer the current network any table that was waiting for its file."""
    st.session_state["load_failure"] = None
    if waiting_table := get_waiting_table():
        request_node_table(waiting_table.file)


def get_waiting_table() -> WaitingTable | None:
    return st.session_state.get("waiting_table")


def discard_waiting_table() -> None:
    st.session_state["waiting_table"] = None


def join_waiting_table() -> None:
    """Request the current network with the waiting table, whether or not it fits."""
    spec = DataSettings.get_current().dataset_spec
    waiting_table = get_waiting_table()
    if waiting_table and spec.upload:
        discard_waiting_table()
        request_dataset(spec.with_upload(spec.upload.with_node_table(waiting_table.file)))


def _get_request_queue() -> list[Callable[[], None]]:
    return st.session_state.setdefault("load_requests", [])


def _load_dataset(spec: DatasetSpec, field: NetworkField) -> None:
    settings = DataSettings.get_current()
    try:
        network = session_datasets.load_from_spec(spec)
    except InputError as error:
        message, readings = str(error), tuple[Reading, ...]()
        if isinstance(error, AmbiguousFileError):
            message, readings = error.question, error.readings
        is_encoding_error = isinstance(error.__cause__, UnicodeDecodeError)
        st.session_state["load_failure"] = LoadFailure(
            spec, field, message, readings, is_encoding_error, settings.network
        )
        return
    st.session_state["load_failure"] = None
    is_new_network = field == "network" and spec.source != settings.dataset_spec.source
    if is_new_network and spec.upload and not spec.upload.node_table:
        _get_request_queue().append(partial(_offer_waiting_table, is_new_network=True))
    DataSettings.apply_changes(**{field: network})


def _load_attacked_file(file: InputFile) -> None:
    """Load `file` with the clean file's options if that gives the same nodes, or else without."""
    settings = DataSettings.get_current()
    clean_upload = settings.dataset_spec.upload
    spec = DatasetSpec(UploadedFiles(file))
    if clean_upload and clean_upload.options != ReadOptions():
        options = replace(clean_upload.options, id_column=None)
        candidate_spec = DatasetSpec(UploadedFiles(file, options=options))
        with suppress(InputError):
            match_networks(settings.network, candidate_spec.load_network())
            spec = candidate_spec
    _load_dataset(spec, "attacked")


def _offer_waiting_table(*, is_new_network: bool) -> None:
    """Join the waiting table to the current upload if their ids agree, or record that they do not.

    If `is_new_network`, the table was waiting for this upload, so one common id is enough.
    """
    settings = DataSettings.get_current()
    upload = settings.dataset_spec.upload
    waiting_table = get_waiting_table()
    if not waiting_table or not upload:
        return
    try:
        match = upload.match_node_table(waiting_table.file)
    except InputError as error:
        if upload.with_node_table(waiting_table.file).table_preview:
            st.session_state["waiting_table"] = WaitingTable(waiting_table.file, str(error))
        else:
            join_waiting_table()  # the file is unreadable, and this records the failure
        return
    if match.matched_count and (is_new_network or _is_same_dataset(match, upload, settings)):
        join_waiting_table()
        return
    note = (
        f"It lists {match.table_count:,} nodes; {settings.network.title} has "
        f"{match.network_count:,}. They have {match.matched_count:,} in common."
    )
    if match.matched_count and upload.node_table:
        note += f" Joining it would replace {upload.node_table.name}."
    st.session_state["waiting_table"] = WaitingTable(waiting_table.file, note)


def _is_same_dataset(match: NodeTableMatch, upload: UploadedFiles, settings: DataSettings) -> bool:
    """Return whether a table with `match` may join `upload`, the current network, unconfirmed.

    Unrelated datasets are numbered alike, so replacing classes takes the same ids, not all numbers.
    """
    has_own_classes = settings.network.class_names and not settings.dataset_spec.communities
    if upload.node_table or has_own_classes:
        if all(map(str.isdecimal, upload.parsed_graph.ids)):
            return False
        node_counts = match.network_count, len(upload.parsed_graph.ids)  # without and with a table
        return match.matched_count == match.network_count and match.table_count in node_counts
    return match.is_fitting or match.matched_count == match.table_count
