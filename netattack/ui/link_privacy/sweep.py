"""The "Delete by degree" section: sweeps the deletion preference α and the fraction f."""

from itertools import chain

import streamlit as st
from streamlit.delta_generator import DeltaGenerator

from ...figures import sweeps
from ...figures.nodes import Plot
from ...figures.secrets import plot_deleted_links
from ...io.csv_export import append_settings, encode_csv
from ...link_prediction.predictors import PAPER_PREDICTOR_NAMES
from ...link_prediction.summary import describe_best_alpha, summarize_deletion
from ...link_prediction.sweep_jobs import (
    SWEEP_FRACTIONS,
    RepeatJobs,
    Sweep,
    SweepResult,
    estimate_repeat_seconds,
)
from ...projections.layout import compute_overview_layout
from ...runtime.batch import BatchState, BatchStatus, JobBatch
from ...runtime.jobs import Job
from ..background import BackgroundWork
from ..batch_widget import BatchLabels, render_batch
from ..download import get_file_name, render_inline_download, set_file_name_prefix
from ..plot import render_plot
from ..session_batches import get_job_list_batch
from ..text import render_heading, render_status_text
from .settings import EXTRA_PREDICTORS, FIGURES, LinkPrivacySettings

CURVES_HEIGHT = "clamp(19rem, 100vh - 24rem, 30vw)"
AUTO_START_SECONDS = 60  # above the default, since the first curves appear long before the end
HELP_TEXTS = {
    "fraction": "How many of the visible links are deleted.",
    "alpha": "Above 0 deletes links between hubs first; below 0, between small nodes.",
    "index": "The predictor for the sentence and the top L.",
    "extra": "Stronger predictors than the paper's four. DeepWalk and GAE are trained, and slow.",
    "exclude_deleted": "The predictor may not guess a deleted link, so those cannot act as decoys.",
    "repeats": "Each hides other links. More narrow the bands.",
    "test_share": "The share of links to hide and predict.",
    "top": "Precision is the share of hidden links among the top L pairs.",
    "interval": "The share of links deleted between two updates of the degrees.",
    "seed": "Fixes every random choice.",
    "auc": "The downloaded table gains AUC. It takes longer.",
}


def render_controls(settings: LinkPrivacySettings) -> None:
    def get_widget_arguments(name: str) -> dict:
        return LinkPrivacySettings.get_input_arguments(name) | {"help": HELP_TEXTS[name]}

    st.select_slider(
        "Deleted share f",
        SWEEP_FRACTIONS,
        format_func="{:.0%}".format,
        **get_widget_arguments("fraction"),
    )
    st.slider("Preference α", **get_widget_arguments("alpha"))
    LinkPrivacySettings.render_selectbox(
        "index",
        "Index",
        {name: name for name in PAPER_PREDICTOR_NAMES + settings.extra},
        HELP_TEXTS["index"],
    )
    st.toggle("Leave deleted links out", **get_widget_arguments("exclude_deleted"))
    st.number_input("Repeats", **get_widget_arguments("repeats"))
    with st.expander("More"):
        LinkPrivacySettings.render_multiselect(
            "extra",
            "More predictors",
            {name: name for name in EXTRA_PREDICTORS},
            HELP_TEXTS["extra"],
        )
        st.number_input("Test share", step=0.05, **get_widget_arguments("test_share"))
        st.number_input("Guesses L (0: as many as are hidden)", **get_widget_arguments("top"))
        st.number_input("Interval", step=0.01, format="%.3f", **get_widget_arguments("interval"))
        st.number_input("Seed", **get_widget_arguments("seed"))
        st.toggle("Add AUC to the table", **get_widget_arguments("auc"))


def _get_sweep_batch(settings: LinkPrivacySettings, sweep: Sweep, jobs: RepeatJobs) -> JobBatch:
    """Return the session's batch of `jobs`. Only extra predictors can make it wait for Run."""
    estimated_seconds = None
    if settings.extra:
        pass_count = 2 if settings.auc else 1
        estimated_seconds = (
            pass_count
            * settings.repeats
            * estimate_repeat_seconds(settings.network, settings.extra)
        )
    key = sweep, settings.repeats
    return get_job_list_batch(key, chain.from_iterable(jobs), estimated_seconds, AUTO_START_SECONDS)


def _fetch_preview(
    settings: LinkPrivacySettings, sweep: Sweep, is_running: bool, work: BackgroundWork
) -> SweepResult | None:
    """Return the points of the first repeat at the chosen f, once there are enough for a curve."""
    points = {}
    for alpha, job in sweep.build_preview_jobs(settings.fraction).items():
        point = work.get_result(job) if is_running else job.get_cached_result()
        if point is not None:
            points[alpha] = point
    if len(points) < 2:
        return None
    return sweep.tabulate_preview(points, settings.fraction, settings.repeats)


def _render_progress(
    settings: LinkPrivacySettings, batch: JobBatch, status: BatchStatus, finished_count: int
) -> None:
    progress_text = f"{finished_count} of {settings.repeats} repeats"
    labels = BatchLabels(
        subject="This sweep",
        running=progress_text,
        cancelled=f"Stopped at {progress_text}",
        is_cost_for_one_core=True,
    )
    render_batch(batch, status, labels, key="sweep")
    if status.state is BatchState.FINISHED:
        st.caption(progress_text)


def render_sweep(
    settings: LinkPrivacySettings, work: BackgroundWork, header: DeltaGenerator
) -> None:
    """Draw the section, with the sweep's progress in the horizontal container `header`."""
    with st.sidebar:
        render_controls(settings)
    sweep = settings.sweep
    set_file_name_prefix(settings.network.title, "deletion sweep", f"seed{settings.seed}")
    hidden_count = sweep.experiment.hidden_link_count
    predictor_count = len(PAPER_PREDICTOR_NAMES + settings.extra) if settings.extra else "four"
    st.markdown(
        f"Can deleting links keep others secret? We hide {hidden_count:,} links, delete "
        "a share **f** of the rest with weight (degree × degree)<sup>**α**</sup>, and let "
        f"{predictor_count} predictors each guess their top "
        "**L** pairs. **Precision** is the share of those guesses that are hidden links.",
        unsafe_allow_html=True,
    )
    jobs = sweep.build_jobs(settings.repeats)
    batch = _get_sweep_batch(settings, sweep, jobs)
    state = batch.get_status().state
    if state is not BatchState.NOT_STARTED and settings.figure == "which":
        # Submit the open tab's jobs first, so that they do not wait for the repeats.
        work.get_result(
            Job(summarize_deletion, sweep.experiment, settings.alpha, settings.fraction)
        )
        work.get_result(Job(compute_overview_layout, settings.network))
    if state is BatchState.RUNNING and sweep.is_quick:
        work.get_result(jobs[0][0], timeout=0.4)
    status = work.run_batch(batch)
    result = sweep.collect_result(jobs)
    with header:
        _render_progress(settings, batch, status, result.finished_repeat_count if result else 0)
    if status.state is BatchState.NOT_STARTED:
        return
    is_running = status.state is BatchState.RUNNING
    result = result or _fetch_preview(settings, sweep, is_running, work)
    if result is not None:
        _render_result(settings, result, work)
    elif is_running:
        render_status_text("Deleting links and predicting the hidden ones…")
        st.skeleton(height=360)
    else:
        render_status_text("Stopped before the first curve.")


def _render_result(
    settings: LinkPrivacySettings, result: SweepResult, work: BackgroundWork
) -> None:
    """Render the summary sentence, the curves of precision against α, and the open tab."""
    summary = "The other curves and the finding follow."
    if result.finished_repeat_count:
        summary = describe_best_alpha(result.table, settings.fraction, settings.index)
    render_status_text(f"{result.partial_note}. {summary}" if result.partial_note else summary)
    with st.container(horizontal=True, vertical_alignment="center"):
        render_heading(
            "Precision against preference",
            "lower hides better; ±1 standard error; reconstructed from Wang et al. 2020",
        )
        _render_table_download(settings, result)
    figure = sweeps.add_caveat_title(
        sweeps.plot_precision_by_alpha(result.table, settings.fraction, settings.alpha),
        result.partial_note,
    )
    label = "Precision against α"
    height = CURVES_HEIGHT if len(settings.extra) < 2 else "32rem"
    render_plot(
        figure, "precision-by-alpha", label, height=height, zoom_key=settings.sweep.experiment
    )
    with LinkPrivacySettings.render_tabs("figure", FIGURES):
        if settings.figure == "which":
            _render_deleted_links(settings, work)
        elif result.finished_repeat_count:
            _render_secondary_chart(settings, result)
        else:
            st.caption("This chart needs the whole of the first repeat.")


def _render_table_download(settings: LinkPrivacySettings, result: SweepResult) -> None:
    setting_columns = settings.sweep.get_settings(result.finished_repeat_count)
    table = append_settings(result.build_export_table(), settings.network.title, setting_columns)
    partial_suffix = None
    if result.partial_note:
        partial_suffix = f"partial {result.finished_repeat_count} of {result.planned_repeat_count}"
    render_inline_download("Table (CSV)", get_file_name(".csv", partial_suffix), encode_csv(table))


def _render_secondary_chart(settings: LinkPrivacySettings, result: SweepResult) -> None:
    """Render the chart of the open tab: "top", "share" or "map"."""

    def render_chart(figure: Plot, key: str, label: str) -> None:
        render_plot(sweeps.add_caveat_title(figure, result.partial_note), key, label)

    if settings.figure == "top":
        figure = sweeps.plot_top_composition(result.table, settings.index, settings.fraction)
        render_chart(figure, "top-guesses", "What fills the top L")
        st.caption(
            "A deleted link still looks like a link, so it crowds hidden ones out of the top "
            "guesses. *Leave deleted links out* shows how much of the dip that explains."
        )
    elif settings.figure == "share":
        alphas = sorted({-20, -10, 0, 10, 20, settings.alpha} & set(settings.sweep.alphas))
        render_chart(
            sweeps.plot_precision_by_fraction(result.table, alphas),
            "precision-by-f",
            "Precision against f",
        )
    else:
        render_chart(
            sweeps.plot_precision_contours(result.table), "precision-map", "Precision by α and f"
        )


def _render_deleted_links(settings: LinkPrivacySettings, work: BackgroundWork) -> None:
    """Render the links that the first repeat deletes: by degree, and on the network."""
    network = settings.network
    alpha = settings.alpha
    fraction = settings.fraction
    deletion = work.get_result(
        Job(summarize_deletion, settings.sweep.experiment, alpha, fraction), timeout=0.3
    )
    layout = work.get_result(Job(compute_overview_layout, network))
    if not (deletion and layout):
        st.skeleton(height=416)
        return
    left, right = st.columns([2, 3])
    with left:
        render_plot(
            sweeps.plot_deletion_by_degree(deletion),
            "degree-grid",
            "Deleted links by degree",
            height="26rem",
        )
    with right:
        subtitle = f"α = {alpha}, f = {fraction:.0%}, first repeat"
        if len(layout.nodes) < network.n_nodes:
            subtitle += f", {len(layout.nodes)} nodes shown"
        render_heading("The network", subtitle)
        figure = plot_deleted_links(network, layout, deletion.kept_links, deletion.deleted_links)
        label = "The network with deleted links"
        render_plot(figure, "deleted-links", label, height="24rem", zoom_key=network)
