"""The papers' own networks and settings, beside the peers."""

from collections.abc import Callable, Iterator
from functools import partial
from itertools import chain

import numpy as np
from sklearn.linear_model import LogisticRegression
from sklearn.model_selection import StratifiedKFold, cross_val_score

import netattack as na
from benchmarks import peers
from benchmarks.maps import compute_neighbor_recall
from benchmarks.robust import GreatX
from benchmarks.tasks import FLIP_COUNT, Workload, get_embeddings, get_trained_gcn
from benchmarks.timing import format_seconds, format_speedup, publish_table, time_fastest, time_once
from netattack.evaluation.targets import select_targets
from netattack.link_prediction.deletion_experiment import DeletionExperiment
from netattack.models.embeddings import PRESETS
from netattack.models.embeddings.vectors import normalize_rows
from netattack.projections.projection import compute_initial_projection
from netattack.runtime.threads import limit_blas_threads

CORA, WARM_UP_NETWORK = na.load("cora"), na.load("karate")
TARGETS = select_targets(CORA, "uniform", count=3, seed=9)

Row = list[str]


def format_row(
    task: str, our_seconds: float, peer: str = "", peer_seconds: float = 0, note: str = ""
) -> Row:
    return [
        task,
        format_seconds(our_seconds),
        peer,
        format_speedup(our_seconds, peer_seconds) if peer else "",
        note,
    ]


def time_per_flip(attack: Callable[[int], Workload], repeats: int = 1) -> float:
    """Return the mean seconds for a flip. `attack(target)` returns the workload that is timed."""
    fastest = (min(time_once(attack(target)) for _ in range(repeats)) for target in TARGETS)
    return sum(fastest) / FLIP_COUNT / len(TARGETS)


def generate_attack_rows() -> Iterator[Row]:
    def time_our_attack(**settings: str) -> float:
        attack = partial(
            na.attack, CORA, budget=FLIP_COUNT, model=get_trained_gcn(CORA), **settings
        )
        return time_per_flip(lambda target: partial(attack, target), repeats=7)

    deeprobust = peers.get_deeprobust(CORA)
    gcn = peers.get_deeprobust_gcn(CORA, relu=True)
    linear = peers.get_deeprobust_gcn(CORA, relu=False)
    greatx = GreatX(CORA, get_trained_gcn(CORA))
    deeprobust.run_nettack(linear, TARGETS[0], 1)  # the first call compiles
    greatx.prepare_fga(TARGETS[0], 1)()
    training = time_fastest(partial(na.train_gcn, CORA))
    yield format_row("Train the GCN", training, "DeepRobust", time_fastest(deeprobust.train_gcn))
    fga = time_per_flip(partial(greatx.prepare_fga, budget=FLIP_COUNT))
    for mode in "direct", "unlimited":
        yield format_row(f"An FGA flip, {mode}", time_our_attack(mode=mode), "GreatX (direct)", fga)
    fga = time_per_flip(lambda target: partial(deeprobust.run_fga, gcn, target, FLIP_COUNT))
    yield format_row("An FGA flip, direct", time_our_attack(mode="direct"), "DeepRobust", fga)
    nettack = time_per_flip(
        lambda target: partial(deeprobust.run_nettack, linear, target, FLIP_COUNT)
    )
    yield format_row("A Nettack flip", time_our_attack(method="nettack"), "DeepRobust", nettack)


def measure_time_and_quality(
    workload: Workload, compute_quality: Callable[[np.ndarray], float]
) -> tuple[float, float]:
    """Return the seconds and the quality. A slow workload runs only once, so compile it first."""
    results: list[np.ndarray] = []
    return time_fastest(lambda: results.append(workload())), compute_quality(results[0])


def compute_cross_validated_accuracy(embeddings: np.ndarray) -> float:
    folds = StratifiedKFold(10, shuffle=True, random_state=0)
    with limit_blas_threads():
        return cross_val_score(
            LogisticRegression(max_iter=1000), embeddings, CORA.labels, cv=folds
        ).mean()


def format_quality_row(
    task: str, our_result: tuple[float, float], peer: str, peer_result: tuple[float, float]
) -> Row:
    return format_row(
        task,
        our_result[0],
        peer,
        peer_result[0],
        f"{our_result[1]:.1%} against {peer_result[1]:.1%}",
    )


def generate_embedding_rows() -> Iterator[Row]:
    def measure_our_method(method: str, preset: str = "paper") -> tuple[float, float]:
        na.embed(WARM_UP_NETWORK, method)
        return measure_time_and_quality(
            partial(na.embed, CORA, method, preset=preset), compute_cross_validated_accuracy
        )

    def measure_peer(train: Callable[..., np.ndarray]) -> tuple[float, float]:
        train(WARM_UP_NETWORK, PRESETS["paper"])
        return measure_time_and_quality(
            partial(train, CORA, PRESETS["paper"]), compute_cross_validated_accuracy
        )

    yield format_quality_row(
        "DeepWalk", measure_our_method("deepwalk"), "gensim", measure_peer(peers.embed_with_gensim)
    )
    node2vec = measure_our_method("node2vec")
    yield format_quality_row(
        "node2vec", node2vec, "fastnode2vec", measure_peer(peers.embed_with_fastnode2vec)
    )
    yield format_quality_row(
        "node2vec", node2vec, "PecanPy", measure_peer(peers.embed_with_pecanpy)
    )
    for preset in PRESETS:
        line = measure_our_method("line", preset)
        for epochs in range(10, 401, 10):  # the fewest that are as accurate
            grape_seconds, fitted = peers.time_grape_line(CORA, epochs)
            if (grape := (grape_seconds, compute_cross_validated_accuracy(fitted)))[1] >= line[1]:
                break
        yield format_quality_row(f"LINE, `{preset}`", line, f"GRAPE, {epochs} epochs", grape)
    karate_club = measure_time_and_quality(
        peers.prepare_karateclub_grarep(CORA), compute_cross_validated_accuracy
    )
    yield format_quality_row("GraRep", measure_our_method("grarep"), "Karate Club", karate_club)


def generate_projection_rows() -> Iterator[Row]:
    unit_embeddings = normalize_rows(get_embeddings(CORA))

    def compute_mean_recall(points: np.ndarray) -> float:
        return np.mean(
            [
                compute_neighbor_recall(points, unit_embeddings, node)
                for node in range(len(unit_embeddings))
            ]
        )

    compute_initial_projection(unit_embeddings[:100], "tsne")
    our_result = measure_time_and_quality(
        lambda: compute_initial_projection(unit_embeddings, "tsne").points, compute_mean_recall
    )
    for name, fit in ("openTSNE", peers.fit_opentsne), ("scikit-learn", peers.fit_sklearn_tsne):
        fit(unit_embeddings[:100])
        yield format_quality_row(
            "t-SNE",
            our_result,
            name,
            measure_time_and_quality(partial(fit, unit_embeddings), compute_mean_recall),
        )


def generate_link_prediction_rows() -> Iterator[Row]:
    network = na.load("neural")
    experiment = DeletionExperiment(network)
    # Repeating one split would train the processor's branch predictor.
    splits = [experiment.split_links(repeat)[0] for repeat in range(50)]
    experiment.evaluate_deletion(splits[0], splits[0][:0])

    def evaluate_splits() -> None:
        for hidden in splits:
            experiment.evaluate_deletion(hidden, hidden[:0])

    our_seconds = time_fastest(evaluate_splits) / len(splits)
    for name, task in (
        ("networkx", peers.prepare_networkx_indices),
        ("SciPy", peers.prepare_scipy_indices),
    ):
        yield format_row(
            "Four indices and their precision, neural",
            our_seconds,
            name,
            time_fastest(task(network)),
        )
    yield format_row("All of Fig. 2, neural", time_fastest(partial(na.deletion_sweep, network)))


if __name__ == "__main__":
    rows = chain(
        generate_attack_rows(),
        generate_embedding_rows(),
        generate_projection_rows(),
        generate_link_prediction_rows(),
    )
    publish_table("papers", ["Task", "Ours", "Peer", "Ratio", "Quality"], rows)
