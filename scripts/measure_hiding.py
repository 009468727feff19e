"""Measure `hide_links` and the stronger predictors, and write it into docs/link-privacy.md.

python -m scripts.measure_hiding [hiding] [cost] [stronger]
"""

import sys
from collections.abc import Iterator

import numpy as np
import pandas as pd

import netattack as na
from benchmarks.doc_tables import format_markdown_table, replace_doc_section
from netattack.link_prediction.deletion_experiment import DeletionExperiment
from netattack.link_prediction.predictors import PREDICTORS, SIMILARITIES
from netattack.link_prediction.summary import select_alpha_curve
from netattack.link_prediction.sweep_jobs import COARSE_ALPHAS
from scripts.reproduce_deletion import NETWORKS, classify_minimum

SPLIT_COUNTS = {"neural": 10, "polbooks": 20, "jazz": 5, "cora": 2, "citeseer": 2}
SPLIT_COUNTS |= {"dolphins": 20, "football": 10, "metabolic": 5}
FIRST_SPLIT = 50  # the method's constants were chosen on earlier splits, and on other networks
LEARNED_PREDICTORS = [name for name in PREDICTORS if name not in SIMILARITIES]
ALPHAS = (-20, 0, 1, 2, 3, 20)

Rows = Iterator[list[str]]


def hide_test_links(experiment: DeletionExperiment, repeat: int, **options: object) -> na.Trace:
    hidden, training = experiment.split_links(repeat)
    secret, budget = experiment.links[hidden], round(0.1 * len(training))
    return na.hide_links(experiment.network, secret, budget=budget, **options)


def compute_precisions(network: na.Network, repeat: int) -> list[np.ndarray]:
    """Return the precisions of the indices under each deletion, and of the learned predictors."""
    indices = tuple(SIMILARITIES.values())
    default_experiment, excluding_experiment = (
        DeletionExperiment(network, exclude_deleted=is_excluded, predictors=indices)
        for is_excluded in (0, 1)
    )
    learned_experiment = DeletionExperiment(
        network, predictors=tuple(PREDICTORS[name] for name in LEARNED_PREDICTORS)
    )
    row_by_link = {link: row for row, link in enumerate(map(tuple, network.links.tolist()))}
    hidden, training = default_experiment.split_links(repeat)
    against_all, against_ra = (
        np.array(
            [
                row_by_link[flip.pair]
                for flip in hide_test_links(default_experiment, repeat, against=predictors).flips
            ]
        )
        for predictors in (SIMILARITIES, ["RA"])
    )
    preferential = [
        default_experiment.sample_deleted_rows(repeat, training, alpha, 0.1)
        for alpha in COARSE_ALPHAS
    ]
    runs = [
        (default_experiment, rows)
        for rows in (against_all[:0], *preferential, against_ra, against_all)
    ]
    runs += [
        (excluding_experiment, against_all),
        (learned_experiment, against_all[:0]),
        (learned_experiment, against_all),
    ]
    return [experiment.evaluate_deletion(hidden, deleted)[0] for experiment, deleted in runs]


def format_best_index(precision_by_index: np.ndarray) -> str:
    """Return the highest precision, with the name of its index unless it is 0."""
    best = precision_by_index.max()
    return (
        f"{best:.3f} {list(SIMILARITIES)[precision_by_index.argmax()]}" if best else f"{best:.3f}"
    )


def generate_hiding_rows() -> Rows:
    yield ["Network (splits)", "No deletion", "Best α", "Against RA", "`hide_links`",
           "Skipping deleted", *LEARNED_PREDICTORS]  # fmt: skip
    for name, split_count in SPLIT_COUNTS.items():
        runs = [
            compute_precisions(na.load(name), FIRST_SPLIT + split) for split in range(split_count)
        ]
        *means, before, after = (np.mean(values, axis=0) for values in zip(*runs, strict=True))
        no_deletion, *preferential, against_ra, against_all, excluding_deleted = means
        cells = map(
            format_best_index,
            (
                no_deletion,
                min(preferential, key=np.max),
                against_ra,
                against_all,
                excluding_deleted,
            ),
        )
        learned = (f"{a:.3f} → {b:.3f}" for a, b in zip(before, after, strict=True))
        yield [f"{name} ({split_count})", *cells, *learned]


def generate_cost_rows() -> Rows:
    columns = ["precision", "degree_shift", "clustering", "communities", "accuracy"]
    yield ["Network (splits)", "Deletion", *(f"`{column}`" for column in columns)]
    for name, split_count in ("polbooks", 10), ("cora", 2):
        experiment = DeletionExperiment(na.load(name))
        table = pd.concat(
            na.privacy_cost(hide_test_links(experiment, FIRST_SPLIT + split), points=1, seed=split)
            for split in range(split_count)
        )
        methods = table["method"].where(table["flips"] > 0, "none")
        for method, means in (
            table.groupby(methods.to_numpy(), sort=False)[columns].mean().iterrows()
        ):
            yield [f"{name} ({split_count})", method, *(f"{mean:.3f}" for mean in means)]


def generate_predictor_rows() -> Rows:
    similarity_names = ["Jaccard", "L3", "LP", "Katz"]
    yield ["Predictor", *NETWORKS]
    tables = [
        pd.concat(
            na.deletion_sweep(
                na.load(name), alphas=ALPHAS, fractions=[0.3], indices=predictors, repeats=repeats
            )
            for predictors, repeats in ((similarity_names, 50), (LEARNED_PREDICTORS, 10))
        )
        for name in NETWORKS
    ]

    def format_cell(rows: pd.DataFrame) -> str:
        precision = rows["precision"]
        values = precision[-20], precision[[1, 2, 3]].min(), precision[20]
        return f"{classify_minimum(rows)}: " + ", ".join(f"{value:.3f}" for value in values)

    for index in similarity_names + LEARNED_PREDICTORS:
        yield [index, *(format_cell(select_alpha_curve(table, index, 0.3)) for table in tables)]


if __name__ == "__main__":
    sections = {
        "hiding": generate_hiding_rows,
        "cost": generate_cost_rows,
        "stronger": generate_predictor_rows,
    }
    for section in sys.argv[1:] or sections:
        header, *rows = sections[section]()
        replace_doc_section("link-privacy.md", format_markdown_table(header, rows), section)
