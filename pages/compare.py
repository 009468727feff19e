"""The Compare page: compares attacks and victims on many targets."""

import streamlit as st

from netattack.core.formatting import pluralize
from netattack.experiments.attack_variants import parse_attack
from netattack.experiments.comparison_batch import ComparisonBatch
from netattack.experiments.experiment import Experiment
from netattack.experiments.tables import format_progress_note
from netattack.runtime.batch import BatchState, BatchStatus
from netattack.ui.background import BackgroundWork, set_persistent_batch
from netattack.ui.batch_widget import BatchLabels, render_batch
from netattack.ui.compare import results, sidebar
from netattack.ui.compare.settings import TABS, CompareSettings
from netattack.ui.defences import render_defence_costs
from netattack.ui.download import set_file_name_prefix
from netattack.ui.navigation import enter_page
from netattack.ui.networks import render_network_picker, require_classes
from netattack.ui.notices import render_notices
from netattack.ui.session_batches import get_batch
from netattack.ui.text import create_slot, render_heading


def render_header(batch: ComparisonBatch, status: BatchStatus, partial_note: str) -> None:
    """Render the progress of `batch`, or the page's heading once `partial_note` is empty."""
    experiment = batch.experiment
    attacks_text = pluralize(len(experiment.attacks), "attack")
    subject = f"{attacks_text} on up to {pluralize(len(experiment.targets), 'target')}"
    if partial_note:
        labels = BatchLabels(
            subject=subject,
            running=f"{subject}. The results are {partial_note}",
            cancelled=f"Stopped, so the results are {partial_note}",
        )
        render_batch(batch, status, labels, key="comparison")
    else:
        render_heading(
            "How many flips does each attack need?",
            f"{subject}, by {experiment.setting}; higher and further left is stronger",
        )


def render_comparison(
    experiment: Experiment, settings: CompareSettings, work: BackgroundWork
) -> None:
    """Run the trials of `experiment` in the background, and render the outcomes so far."""
    batch = get_batch(("comparison", experiment), lambda: ComparisonBatch(experiment))
    set_persistent_batch(batch)
    status = work.run_batch(batch)
    outcomes = batch.get_outcomes()
    with create_slot("comparison"):
        render_header(batch, status, format_progress_note(experiment, outcomes))
    if status.state is BatchState.NOT_STARTED:
        st.caption("Fewer targets or victims are quicker.")
        return
    results.render_success_curves(experiment, outcomes)
    with CompareSettings.render_tabs("tab", TABS):
        if settings.tab == "table":
            results.render_summary_table(experiment, outcomes, settings.paper_experiment)
            results.render_class_table(experiment, outcomes)
        elif settings.tab == "margins":
            results.render_margins(experiment, work)
        elif settings.tab == "targets":
            is_running = status.state is BatchState.RUNNING
            results.render_target_table(experiment, outcomes, is_running)
        elif settings.tab == "time":
            results.render_running_times(experiment, work)
        else:
            victims = [experiment.get_victim(spec) for spec in experiment.victims]
            render_defence_costs(experiment.network, victims, work)


enter_page()
settings = CompareSettings.load_for_page()
set_persistent_batch(None)  # pauses the previous batch, even if `settings` give no experiment
render_network_picker(settings.network, CompareSettings.apply_changes)
render_notices()
require_classes(settings.network)
method_names = dict.fromkeys(parse_attack(name).spec.name for name in settings.attacks)
set_file_name_prefix(
    settings.network.title,
    " ".join(method_names),
    " ".join(settings.victims),
    f"seed{settings.seed}",
)
with st.sidebar:
    sidebar.render_controls(settings)
with BackgroundWork(poll_seconds=0.7) as work:
    experiment = work.get_result(settings.get_experiment_job(), timeout=0.5)
    if experiment is None:
        st.progress(0, "Choosing the targets…")
    else:
        render_comparison(experiment, settings, work)
