"""The Compare page's charts and tables."""

import math

import pandas as pd
import streamlit as st

from ...experiments import report, tables
from ...experiments.attack_variants import CONTROL
from ...experiments.experiment import Experiment
from ...experiments.latex import format_latex_table
from ...experiments.margins import build_margin_jobs, build_margin_table
from ...experiments.time_estimates import measure_running_times
from ...experiments.trial import Outcome
from ...figures.comparison import (
    MAX_COLUMN_COUNT,
    plot_margin_boxes,
    plot_running_time,
    plot_success_curves,
)
from ...io.csv_export import append_settings, encode_csv
from ...models.splits import describe_network_split
from ...models.victim_specs import POISONING
from ...runtime.batch import BatchState
from ...runtime.jobs import Job
from ...scenes.comparison_messages import (
    describe_exclusions,
    format_comparison_caption,
    format_victim_heading,
)
from ..background import BackgroundWork
from ..batch_widget import BatchLabels, render_batch
from ..download import get_file_name, render_inline_download
from ..plot import render_plot
from ..session_batches import get_job_list_batch
from ..text import escape_markdown, render_heading, render_html_table
from .settings import CompareSettings, build_attack_settings

CLASS_LEGEND = "the share of its nodes that the victim gets right, then each attack's ASR"
PAPER_BUDGET = 20  # the budget of the FGA paper's tables


def render_success_curves(experiment: Experiment, outcomes: list[Outcome]) -> None:
    """Render the success rate against the number of flips, with one panel for each victim."""
    grouped_outcomes = tables.group_outcomes(experiment, outcomes)
    partial_note = tables.format_progress_note(experiment, outcomes)
    titles = {
        spec.name: format_victim_heading(
            experiment.get_victim(spec), grouped_outcomes[CONTROL, spec]
        )
        for spec in experiment.victims
    }
    figure = plot_success_curves(
        tables.build_curve_table(experiment, outcomes),
        titles,
        partial_note,
        CompareSettings.get_current().bands,
    )
    panel_row_count = math.ceil(len(experiment.victims) / MAX_COLUMN_COUNT)
    render_plot(
        figure,
        "success-rate",
        "Attack success rate by number of flips",
        height=f"{23 * panel_row_count}rem",
        zoom_key=experiment,
    )
    st.toggle(
        "95% intervals",
        help="Shade the uncertainty around each curve.",
        **CompareSettings.get_input_arguments("bands"),
    )


def _render_csv_download(
    experiment: Experiment, label: str, table_name: str, table: pd.DataFrame, partial_note: str
) -> None:
    """Offer `table` as CSV, with the settings of `experiment`.

    `table_name` and `partial_note`, which is empty for complete results, go into the file name.
    """
    settings = {
        "seed": experiment.seed,
        "budget": experiment.budget,
        "task": experiment.task,
        "preset": experiment.preset,
        "defence": experiment.defence_name,
        "setting": experiment.setting,
        "rule": experiment.rule,
        "split": describe_network_split(experiment.network),
        "target_kind": CompareSettings.get_current().targets,
        "target_count": len(experiment.targets),
    }
    content = encode_csv(append_settings(table, experiment.network.title, settings))
    render_inline_download(label, get_file_name(".csv", table_name, partial_note), content)


def render_summary_table(
    experiment: Experiment, outcomes: list[Outcome], paper_experiment: str
) -> None:
    """Render one row for each victim and attack, with downloads as CSV and LaTeX.

    The paper's results for `paper_experiment` are included if the settings match the paper's.
    """
    has_paper_settings = (
        experiment.budget == PAPER_BUDGET
        and experiment.defence is None
        and experiment.setting == POISONING
    )
    paper_results = tables.load_paper_results(
        experiment.network.builtin if has_paper_settings else None, paper_experiment
    )
    summary = tables.build_summary_table(experiment, outcomes).merge(paper_results, how="left")
    rows = report.format_summary_rows(experiment, summary)
    partial_note = tables.format_progress_note(experiment, outcomes)
    grouped_outcomes = tables.group_outcomes(experiment, outcomes)
    progress_sentence = f"{partial_note.capitalize()}." if partial_note else ""
    exclusion_sentences = [
        describe_exclusions(experiment.get_victim(spec), grouped_outcomes[CONTROL, spec])
        for spec in experiment.victims
    ]
    st.markdown(escape_markdown(" ".join([progress_sentence, *exclusion_sentences])))
    render_html_table(rows[0], rows[1:])
    caption = format_comparison_caption(experiment, outcomes)
    st.caption(escape_markdown(caption))
    with st.container(horizontal=True):
        _render_csv_download(experiment, "Table (CSV)", "comparison", summary, partial_note)
        target_kind = CompareSettings.get_current().targets
        task_note = f"Task: {experiment.task}. Targets: {len(experiment.targets)}, {target_kind}."
        latex = format_latex_table(rows, f"{caption} {task_note}")
        class_table = tables.build_per_class_table(experiment, outcomes)
        class_rows = report.format_class_rows(experiment, class_table)
        latex += format_latex_table(class_rows, f"The table above by class: {CLASS_LEGEND}.")
        file_name = get_file_name(".tex", "comparison", partial_note)
        render_inline_download("Table (LaTeX)", file_name, latex.encode())


def render_class_table(experiment: Experiment, outcomes: list[Outcome]) -> None:
    """Render each victim's recall and each attack's success rate, for each class."""
    class_table = tables.build_per_class_table(experiment, outcomes)
    partial_note = tables.format_progress_note(experiment, outcomes)
    subtitle = f"{partial_note}; {CLASS_LEGEND}" if partial_note else CLASS_LEGEND
    render_heading("Each class", subtitle)
    header, *rows = report.format_class_rows(experiment, class_table)
    render_html_table(header, rows)
    _render_csv_download(experiment, "Each class (CSV)", "classes", class_table, partial_note)


def render_margins(experiment: Experiment, work: BackgroundWork) -> None:
    """Render box plots of the targets' margins after the whole budget, or the jobs' progress."""
    jobs = build_margin_jobs(experiment)
    batch = get_job_list_batch(("margins", experiment), jobs.values())
    status = work.run_batch(batch, is_urgent=True)
    if status.state is not BatchState.FINISHED:
        labels = BatchLabels(running="Spending the whole budget on each target")
        render_batch(batch, status, labels, key="margins")
        return
    margins = {trial: job.get() for trial, job in jobs.items()}
    render_heading(
        "Each target's margin",
        f"its true class's probability minus the best other, after up to {experiment.budget} flips",
    )
    margin_table = build_margin_table(experiment, margins)
    titles = {victim.name: victim.title for victim in experiment.victims}
    panel_row_count = math.ceil(len(titles) / 2)
    render_plot(
        plot_margin_boxes(margin_table, titles),
        "margins",
        "Margins by attack",
        height=f"{24 * panel_row_count}rem",
        zoom_key=experiment,
    )
    _render_csv_download(experiment, "Margins (CSV)", "margins", margin_table, partial_note="")


def render_target_table(experiment: Experiment, outcomes: list[Outcome], is_running: bool) -> None:
    """Render one row for each trial that counts. Selecting a row opens it on the Attack page."""
    if is_running:  # each redraw would clear the selection
        st.caption("The list appears when the run ends or is cancelled.")
        return
    partial_note = tables.format_progress_note(experiment, outcomes)
    hint = "tick the box at a row's left to step through it"
    render_heading("Each target", f"{partial_note}; {hint}" if partial_note else hint)
    counted_outcomes = [
        outcome
        for outcome in tables.get_complete_outcomes(experiment, outcomes)
        if not outcome.exclusion and outcome.trial.attack != CONTROL
    ]
    trials = [outcome.trial for outcome in counted_outcomes]
    table = pd.DataFrame(
        {
            "Target": [experiment.network.names[trial.target] for trial in trials],
            "Victim": [trial.victim.title for trial in trials],
            "Attack": [trial.attack.title for trial in trials],
            "Flips to fool it": pd.array([outcome.step for outcome in counted_outcomes], "Int64"),
        }
    )

    def open_selected_row() -> None:
        for row_index in st.session_state["compare_rows"].selection.rows:
            build_attack_settings(experiment, counted_outcomes[row_index]).open_page()

    st.dataframe(
        table,
        hide_index=True,
        on_select=open_selected_row,
        selection_mode="single-row",
        key="compare_rows",
        placeholder="not fooled",
    )
    export_table = table.assign(Note=partial_note) if partial_note else table
    _render_csv_download(experiment, "Each target (CSV)", "targets", export_table, partial_note)


def render_running_times(experiment: Experiment, work: BackgroundWork) -> None:
    """Render each attack's running time against the number of flips, once it is measured."""
    running_times = work.get_result(Job(measure_running_times, experiment))
    if running_times is None:
        st.progress(0, "Timing the attacks…")
        return
    figure = plot_running_time(running_times)
    render_plot(figure, "running-time", "Running time by number of flips", height="24rem")
