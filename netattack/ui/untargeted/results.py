"""The Whole network page's accuracy curves, node map and flip statistics."""

from collections.abc import Mapping, Sequence
from functools import partial

import numpy as np
import streamlit as st

from ...attack_specs.untargeted import GLOBAL_ATTACKS
from ...core.formatting import pluralize
from ...core.network import Flip, Network
from ...evaluation.accuracy_curve import find_newly_misclassified
from ...evaluation.flip_statistics import GCN_HOP_COUNT, compute_flip_statistics, find_nearby_flips
from ...figures import global_attack
from ...io.writers import WRITERS
from ...models.splits import describe_network_split
from ...models.victim_specs import POISONING
from ...projections.projection import MAX_PROJECTED_NODES
from ...runtime.batch import BatchState, BatchStatus, JobBatch
from ...scenes.exports import attach_evaluation_split
from ...scenes.global_attack_run import (
    GlobalAttackRun,
    describe_accuracy_change,
    describe_flip_statistics,
)
from ...scenes.manual_attack import MAX_MANUAL_FLIPS
from ...traces.difference import DIFF_METHOD
from ..attack.settings import AttackSettings
from ..batch_widget import BatchLabels, render_batch
from ..controlled_widgets import control_widget
from ..download import get_file_name, render_server_download
from ..notices import add_notice
from ..plot import render_plot
from ..text import create_slot, render_heading, render_status_text
from .partial_results import GlobalAttackResults
from .settings import GlobalAttackSettings

CHART_HEIGHT = "clamp(300px, 100vh - 22rem, 40vw)"
PROGRESS_WIDTH = 250
COLOR_ORDER = [*GLOBAL_ATTACKS, DIFF_METHOD]


def render_results(
    settings: GlobalAttackSettings,
    runs_by_name: Mapping[str, GlobalAttackRun],
    results: GlobalAttackResults,
    batch: JobBatch,
    status: BatchStatus,
) -> None:
    """Render `results` at the last evaluated step up to `settings.step`, and batch controls."""
    selected_run = results.selected_run
    is_running = status.state is BatchState.RUNNING
    is_partial = status.state is not BatchState.FINISHED
    ready_steps = results.get_ready_steps(selected_run)
    requested_step = max(
        step for step in selected_run.steps if settings.step is None or step <= settings.step
    )
    if not is_running:
        requested_step = min(requested_step, max(ready_steps, default=0))
    with create_slot("other_split"):
        if (
            DIFF_METHOD in runs_by_name
            and settings.setting == POISONING
            and not selected_run.clean.split
        ):
            st.warning(
                "Poisoning aims at one set of training nodes, and ours are drawn from the seed. "
                "Your pair may look far weaker than it is until you load its split on the "
                "Data page."
            )
    with st.container(horizontal=True, vertical_alignment="center", gap="medium"):
        titles = {name: attack_run.title for name, attack_run in runs_by_name.items()}
        GlobalAttackSettings.render_segmented_control("shown", "Attack on the map", titles)
        _render_step_slider(selected_run, requested_step)
        render_batch(batch, status, BatchLabels(), key="network", width=PROGRESS_WIDTH)
    visible_steps = [step for step in ready_steps if step <= requested_step]
    if not visible_steps:
        render_status_text("Training the GCN…" if is_running else "Stopped before the first point.")
        _render_placeholder(is_running)
        return
    step = visible_steps[-1]
    curve = results.build_curve(selected_run)
    point_index = min(len(visible_steps), len(curve.flip_counts)) - 1  # an attack may end early
    victim_title = "the retrained GCN" if settings.setting == POISONING else "the GCN"
    sentence = describe_accuracy_change(
        selected_run.title, selected_run.clean, curve, point_index, victim_title
    )
    render_status_text(f"So far. {sentence}" if is_partial else sentence, 1)
    left, right = st.columns(2, gap="medium")
    with left:
        marked_point = int(curve.flip_counts[point_index]), curve.mean[point_index]
        _render_curves(settings, runs_by_name, results, marked_point, is_partial)
    with right:
        _render_map(settings, results, step, is_running)
    with create_slot("caveats"):
        _render_caveats(settings, runs_by_name)
    _render_flip_statistics(settings, selected_run, selected_run.get_flips(step), is_running)


def _render_placeholder(is_running: bool) -> None:
    if is_running:
        st.skeleton(height=380)


def _render_step_slider(selected_run: GlobalAttackRun, step: int) -> None:
    def set_step(new_step: int) -> None:
        GlobalAttackSettings.apply_changes(
            step=None if new_step == selected_run.budget else new_step
        )

    if selected_run.budget:
        st.select_slider(
            "Flips",
            selected_run.steps,
            step,
            format_func=lambda flip_count: pluralize(flip_count, "flip"),
            label_visibility="collapsed",
            **control_widget(f"network_step_{selected_run.budget}", step, set_step),
        )


def _render_curves(
    settings: GlobalAttackSettings,
    runs_by_name: Mapping[str, GlobalAttackRun],
    results: GlobalAttackResults,
    marked_point: tuple[int, float],
    is_partial: bool,
) -> None:
    """Render the curve of each attack that has a result. `marked_point` is (flips, accuracy)."""
    has_band = settings.setting == POISONING and settings.retrainings > 1
    band_note = f"; bands span {settings.retrainings} retrainings" if has_band else ""
    render_heading("Accuracy", f"lower is a stronger attack{band_note}")
    series = [
        global_attack.AccuracySeries(
            attack_run.title, COLOR_ORDER.index(name), results.build_curve(attack_run)
        )
        for name, attack_run in runs_by_name.items()
        if results.get_ready_steps(attack_run)
    ]
    clean = results.selected_run.clean
    max_budget = max(attack_run.budget for attack_run in runs_by_name.values())
    figure = global_attack.plot_accuracy_curves(
        series, clean.n_links, max_budget, marked_point, is_partial
    )
    label = "Accuracy against the share of links flipped"
    render_plot(figure, "accuracy-curves", label, height=CHART_HEIGHT, zoom_key=(clean, max_budget))


def _render_map(
    settings: GlobalAttackSettings,
    results: GlobalAttackResults,
    requested_step: int,
    is_running: bool,
) -> None:
    """Draw the latest map that is ready, up to `requested_step`."""
    selected_run = results.selected_run
    clean = selected_run.clean
    projected_steps = [
        step for step in results.get_ready_steps(selected_run) if step in results.layouts
    ]
    if not projected_steps:
        render_heading("All nodes", "not drawn yet")
        _render_placeholder(is_running)
        return
    step = max(
        (step for step in projected_steps if step <= requested_step), default=projected_steps[0]
    )
    before = results.get_first_evaluation(0)
    after = results.get_first_evaluation(step)
    misclassified = find_newly_misclassified(clean, results.test_nodes, before, after)
    flips = selected_run.get_flips(step)
    title = (
        "All nodes"
        if clean.n_nodes <= MAX_PROJECTED_NODES
        else f"{MAX_PROJECTED_NODES:,} random nodes"
    )
    prefix = "so far only after" if step < requested_step else "after"
    flips_text = pluralize(len(flips), "flip")
    subtitle = f"{prefix} {flips_text}: {pluralize(len(misclassified), 'test node')} newly wrong"
    if len(misclassified):
        subtitle += "; click one"
    render_heading(title, subtitle)
    render_plot(
        global_attack.plot_misclassified_nodes(
            clean, results.layouts[step], misclassified, after.predictions
        ),
        "damage-map",
        "A map of the nodes, with a ring on those that are newly wrong",
        height=CHART_HEIGHT,
        zoom_key=clean,
        on_click=partial(_open_attack_page, settings, selected_run.clean, flips, misclassified),
    )


def _open_attack_page(
    settings: GlobalAttackSettings,
    clean: Network,
    flips: Sequence[Flip],
    misclassified: np.ndarray,
    node: int,
) -> None:
    """Open the clicked `node` on the Attack page with its nearby flips, if it is misclassified."""
    if node not in misclassified:
        return
    nearby_flips = find_nearby_flips(clean, flips, node)[:MAX_MANUAL_FLIPS]
    if not nearby_flips:
        add_notice(
            f"No flip lies within {GCN_HOP_COUNT} links of {clean.names[node]}. It is wrong only "
            "because the GCN learned other weights."
        )
        return
    AttackSettings(
        network=clean,
        target=node,
        embedding="gcn",
        mode="unlimited",
        setting=settings.setting,
        seed=settings.seed,
        flips=nearby_flips,
        budget=len(nearby_flips),
        step=len(nearby_flips),
    ).open_page()


def _render_caveats(
    settings: GlobalAttackSettings, runs_by_name: Mapping[str, GlobalAttackRun]
) -> None:
    """Render the captions on how to read the map, and on the limits of each attack."""
    clean = next(iter(runs_by_name.values())).clean
    is_poisoned = settings.setting == POISONING
    retraining_note = " in the first retraining" if is_poisoned else ""
    notes = [
        f"The map is t-SNE of the hidden layer{retraining_note}, coloured by true class. A click "
        f"opens a ringed node with the flips within {GCN_HOP_COUNT} links of it (the nearest "
        f"{MAX_MANUAL_FLIPS} at most)."
    ]
    if is_poisoned:
        notes.append("Those alone may not fool it: poisoning also works through the weights.")
    notes.append(f"The split is {describe_network_split(clean)}.")
    st.caption(" ".join(notes))
    if "meta" in runs_by_name and not is_poisoned:
        st.caption(
            "Metattack aims at the training, which evasion skips. PR-BCD is made for evasion."
        )
    if "prbcd" in runs_by_name:
        st.caption(
            "PR-BCD chooses all of its flips together, against fixed weights. Its earlier points "
            "are its heaviest flips, not its attack for a smaller budget."
        )
    if DIFF_METHOD in runs_by_name:
        caption = (
            "Two networks do not tell in which order the flips were made. The order in your pair "
            "is ours, so only its last point is the other tool's result."
        )
        if clean.n_nodes < settings.network.n_nodes:
            caption += " It matches the largest component, so every attack here is on that."
        st.caption(caption)


def _render_network_downloads(
    settings: GlobalAttackSettings, clean: Network, flips: tuple[Flip, ...], is_running: bool
) -> None:
    """Offer the network after `flips` as .npz, and under evasion the clean network too."""
    writer = WRITERS["npz"]

    def encode_network(applied_flips: tuple[Flip, ...]) -> bytes:
        return writer.write(
            attach_evaluation_split(clean.apply_flips(applied_flips), clean, settings.seed)
        )

    def render_download(
        label: str, file_name_part: str, applied_flips: tuple[Flip, ...], description: str
    ) -> None:
        render_server_download(
            f"{label} ({writer.suffix})",
            get_file_name(writer.suffix, file_name_part),
            partial(encode_network, applied_flips),
            help=f"{description} It holds the split and any features, and DeepRobust loads it. "
            "Ready once the work ends or stops.",
            disabled=is_running,  # a redraw would drop the file
        )

    render_download("Attacked network", f"{len(flips)} flips", flips, "After these flips.")
    if settings.setting != POISONING:
        render_download("Clean network", "clean", (), "Under evasion, the GCN is trained on this.")


def _render_flip_statistics(
    settings: GlobalAttackSettings,
    selected_run: GlobalAttackRun,
    flips: tuple[Flip, ...],
    is_running: bool,
) -> None:
    statistics = compute_flip_statistics(selected_run.clean, flips, settings.seed)
    with st.container(horizontal=True, vertical_alignment="center"):
        render_heading(
            "What the attacker did", f"{selected_run.title}, {pluralize(len(flips), 'flip')}"
        )
        _render_network_downloads(settings, selected_run.clean, flips, is_running)
    st.markdown(describe_flip_statistics(statistics))
    left, right = st.columns(2, gap="medium")
    with left:
        render_plot(
            global_attack.plot_flip_kinds(statistics),
            "flip-kinds",
            "Kinds of flips",
            height="17rem",
        )
    with right:
        render_plot(
            global_attack.plot_endpoint_degrees(statistics),
            "end-degrees",
            "Degrees of the ends",
            height="17rem",
        )
