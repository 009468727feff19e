"""The reports on hidden links: their ranks under each predictor, and the cost of the flips."""

from typing import NamedTuple

import pandas as pd
import streamlit as st

from ...evaluation.privacy import (
    PRIVACY_METHODS,
    PRIVACY_POINT_COUNT,
    count_required_rankings,
    privacy_cost,
)
from ...figures.privacy import plot_privacy_against_loss
from ...link_prediction.hiding import get_top_count
from ...link_prediction.predictors import PREDICTORS, estimate_ranking_seconds
from ...link_prediction.report import PASSES_PER_RANKING, merge_rank_tables, tabulate_secret_ranks
from ...runtime.batch import BatchStatus, JobBatch
from ...runtime.jobs import Job
from ...traces.trace import Trace
from ..background import BackgroundWork
from ..batch_widget import BatchLabels, render_batch
from ..plot import render_plot
from ..session_batches import AUTO_START_SECONDS, get_job_list_batch
from ..text import create_slot, render_heading, render_html_table
from .publishing import render_table_download

TRAINING_SECONDS_PER_LINK = 2e-5  # to train one GCN
COST_SEED = 0


class Ranking(NamedTuple):
    """One predictor's ranks of the secrets after the last flip, and the batch behind them."""

    ranks: pd.DataFrame | None
    batch: JobBatch
    status: BatchStatus


def fetch_rankings(trace: Trace, work: BackgroundWork) -> dict[str, Ranking]:
    """Return a ranking for each predictor. A slow one waits for its Run button."""
    rankings = {}
    for name, predictor in PREDICTORS.items():
        job = Job(tabulate_secret_ranks, trace, len(trace.flips), predictor)
        estimated_seconds = (
            2 * PASSES_PER_RANKING * estimate_ranking_seconds(trace.network, [predictor])
        )
        batch = get_job_list_batch(("ranking", trace, name), [job], estimated_seconds)
        status = work.run_batch(batch)
        rankings[name] = Ranking(job.get_cached_result(), batch, status)
    return rankings


def merge_rankings(rankings: dict[str, Ranking]) -> pd.DataFrame | None:
    """Return one table of the rankings that are ready, or None if none is."""
    ready = [ranking.ranks for ranking in rankings.values() if ranking.ranks is not None]
    return merge_rank_tables(ready) if ready else None


def render_rankings(trace: Trace, rankings: dict[str, Ranking]) -> None:
    """Render the `rankings` that are ready, and the batch controls of the slow predictors."""
    ranks = merge_rankings(rankings)
    targeted_names = trace.options["against"].split()
    pending_names = [name for name, ranking in rankings.items() if ranking.ranks is None]
    with st.container(horizontal=True, vertical_alignment="center"):
        render_heading(
            f"Each secret's guess number after all {len(trace.flips)} flips",
            f"Partial: without {', '.join(pending_names)}"
            if pending_names
            else "worst predictor first",
        )
        if ranks is not None:
            file_name_part = "private ranks partial" if pending_names else "private ranks"
            render_table_download("Ranks (CSV)", ranks, trace, file_name_part)
    with create_slot("ranks"):
        if ranks is not None:
            rank_tables = {name: rankings[name].ranks for name in ranks["index"].unique()}
            _render_rank_table(trace, rank_tables, targeted_names)
    top_count = get_top_count(len(trace.secret))
    st.caption(
        f"A secret is exposed at {top_count} or less. The last two columns give "
        "the first secret found by an adversary who knows the flips, and who either never guesses "
        "a deleted link or undoes them all. So keep the flips as secret as the links."
    )
    for name, (_, batch, status) in rankings.items():
        if (batch.estimated_seconds or 0) > AUTO_START_SECONDS:
            labels = BatchLabels(name, running=f"Ranking by {name}", is_cost_for_one_core=True)
            render_batch(batch, status, labels, key=f"ranking_{name}")


def _render_rank_table(
    trace: Trace, rank_tables: dict[str, pd.DataFrame], targeted_names: list[str]
) -> None:
    """Render a row for each predictor. `targeted_names` are those that the flips were aimed at."""
    names = trace.network.names
    secret_titles = [f"{names[u]} – {names[v]}" for u, v in trace.secret]
    rows = []
    for name, table in rank_tables.items():
        ranks = *table["rank"], table["rank_skipping"].min(), table["rank_undone"].min()
        rows.append(
            [name, "yes" if name in targeted_names else "no", *(f"{rank:,.0f}" for rank in ranks)]
        )
    render_html_table(
        ["Predictor", "Aimed at", *secret_titles, "Skipping deleted", "Flips undone"],
        rows,
        highlighted_index=0,
    )


def _compute_privacy_cost(trace: Trace, indices: tuple[str, ...]) -> pd.DataFrame:
    return privacy_cost(trace, indices=indices, seed=COST_SEED)


def render_cost(trace: Trace, indices: tuple[str, ...], work: BackgroundWork) -> None:
    """Render privacy against loss for the similarity `indices`, or the job's batch controls."""
    training_seconds = (
        len(PRIVACY_METHODS)
        * PRIVACY_POINT_COUNT
        * (0.3 + TRAINING_SECONDS_PER_LINK * trace.network.n_links)
    )
    ranking_seconds = estimate_ranking_seconds(
        trace.network, [PREDICTORS[name] for name in indices]
    )
    estimated_seconds = count_required_rankings() * ranking_seconds + training_seconds
    job = Job(_compute_privacy_cost, trace, indices)
    batch = get_job_list_batch(("cost", trace), [job], estimated_seconds)
    status = work.run_batch(batch, is_urgent=True)
    costs = job.get_cached_result()
    if costs is None:
        subject = "Comparing three ways to delete"
        labels = BatchLabels(subject, running=subject, is_cost_for_one_core=True)
        render_batch(batch, status, labels, key="cost")
        return
    with st.container(horizontal=True, vertical_alignment="center"):
        render_heading("Privacy against loss", "higher is better hidden; further right loses more")
        settings = {"indices": " ".join(indices), "seed": COST_SEED}
        render_table_download("Costs (CSV)", costs, trace, "costs", **settings)
    render_plot(
        plot_privacy_against_loss(costs), "privacy-cost", "Privacy against loss", height="22rem"
    )
    st.caption(
        f"From 0 to {len(trace.flips)} flips, against the best of {', '.join(indices)}. Each line "
        "is one run, so small differences in communities and accuracy are noise."
    )
