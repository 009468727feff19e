"""The computations behind the lessons of the Learn page.

All use seed 0, so that every student sees the same results. An attack on a target has
`LESSON_BUDGET` flips unless it takes a `budget`.
"""

from dataclasses import replace
from typing import NamedTuple

import numpy as np

from ..attacks.global_attack import attack_network
from ..attacks.state import AttackState
from ..attacks.targeted_attack import attack
from ..core.constraints import Constraints
from ..core.flip import extract_flips
from ..core.network import Flip, Network
from ..core.success_criterion import CONFIRMED, RULES
from ..evaluation.accuracy_curve import AccuracyCurve, compute_accuracy_curve
from ..evaluation.flip_statistics import FlipStatistics, compute_flip_statistics
from ..models.defences import DEFENCES
from ..models.embeddings import PRESETS
from ..models.embeddings.deepwalk import train_deepwalk
from ..models.embeddings.walks import generate_walk_batches
from ..models.surrogate import get_surrogate
from ..models.victim_specs import GCN_SPEC
from ..models.victims import Victim
from ..projections.layout import Layout2D
from ..projections.projection import align_points, compute_initial_projection
from ..runtime.jobs import Job, cached
from ..scenes.flip_effects import compute_flip_effects, compute_target_loss
from ..scenes.scene import Scene
from ..traces.trace import Trace

LESSON_BUDGET = 8
LESSON_RUN_COUNT = RULES[CONFIRMED]
GLOBAL_BUDGET_FRACTION = 0.1  # of the links, for an attack on the whole network
LESSON_DEFENCE = DEFENCES["jaccard"]
# For each stage, the walks per node and the walk length. The last is the "paper" preset.
WALK_STAGES = ((1, 2), (1, 10), (1, 20), (2, 40), (10, 80))


def count_walk_steps(network: Network, stage: int) -> int:
    """Return the total length of the walks of `WALK_STAGES[stage]`, if no node is isolated."""
    return network.n_nodes * int(np.prod(WALK_STAGES[stage]))


def sample_example_walk(network: Network, seed: int, length: int = 9) -> np.ndarray:
    """Return a walk of `length` nodes: of the first batch, the one with most distinct nodes."""
    preset = replace(PRESETS["paper"], walk_length=length)
    walks = next(generate_walk_batches(network, preset, seed=seed))
    return max(walks, key=lambda walk: len(set(walk)))


def compute_stage_layout(network: Network, stage: int) -> Layout2D:
    """Return the t-SNE projection of DeepWalk trained on the walks of `WALK_STAGES[stage]`.

    It is aligned with that of the last stage, and scaled to the unit square.
    """
    walks_per_node, walk_length = WALK_STAGES[stage]
    preset = replace(PRESETS["paper"], walks_per_node=walks_per_node, walk_length=walk_length)
    embeddings = train_deepwalk(network, preset, 20, seed=0)
    layout = compute_initial_projection(embeddings, "tsne")
    if WALK_STAGES[stage] == WALK_STAGES[-1]:
        final_layout = layout
    else:
        final_layout = Job(compute_stage_layout, network, len(WALK_STAGES) - 1).get()
    points = align_points(layout.points, final_layout.points)
    points -= points.min(axis=0)
    return Layout2D(layout.nodes, points / points.max(axis=0))


@cached
def run_fga(network: Network, target: int, mode: str, budget: int) -> Trace:
    return attack(network, target, mode=mode, budget=budget, model=get_surrogate(network, 0))


class GradientStep(NamedTuple):
    """The values from which FGA selects one flip."""

    network: Network  # before the flip
    confidence: float  # the probability of the target's class
    loss: float
    matrix: np.ndarray  # ĝ for every pair of nodes; dense, so for small networks only
    is_legal: np.ndarray  # whether each pair may be flipped in the direction of its gradient
    top_flips: list[Flip]  # FGA applies the first
    directed_gradients: tuple[float, float]  # g_uv and g_vu of that flip


def compute_gradient_step(trace: Trace, step: int) -> GradientStep:
    """Return the values behind FGA's next flip, after the first `step` flips of `trace`.

    `trace` must be an unlimited attack on the surrogate of its seed, with a legal flip left.
    """
    model = get_surrogate(trace.network, trace.seed)
    state = AttackState(trace.network, Constraints(trace.target), model, start=trace.flips[:step])
    gradient = state.compute_gradient()
    top_flips = state.get_top_flips(8)
    n_nodes = trace.network.n_nodes
    rows, columns = np.indices((n_nodes, n_nodes)).reshape(2, -1)
    matrix = gradient.compute_pair_gradients(rows, columns).reshape(n_nodes, -1)
    loss = float(compute_target_loss(gradient.logits, state.label))
    u, v = top_flips[0].pair
    directed_gradients = (
        gradient.compute_directed_gradient(u, v),
        gradient.compute_directed_gradient(v, u),
    )
    is_legal = np.where(state.network.adjacency.toarray(), matrix < 0, matrix > 0)
    np.fill_diagonal(is_legal, False)
    for flip in extract_flips(state.perturbations):
        is_legal[flip.u, flip.v] = is_legal[flip.v, flip.u] = False
    confidence = float(np.exp(-loss))
    return GradientStep(
        state.network, confidence, loss, matrix, is_legal, top_flips, directed_gradients
    )


def compute_fixed_confidence(network: Network, target: int, mode: str, budget: int) -> np.ndarray:
    """Return the fixed GCN's probability for the target's class at each step of FGA."""
    effects = compute_flip_effects(
        run_fga(network, target, mode, budget), get_surrogate(network, 0)
    )
    return effects.probabilities[:, effects.label]


def compute_retrained_confidence(
    network: Network, target: int, mode: str, victim: str, run_index: int, is_attacked: bool = True
) -> np.ndarray:
    """Return the retrained `victim`'s probability for the target's class at each step of FGA.

    `run_index` selects one of the retrainings that decide the verdict on the Attack page. Unless
    `is_attacked`, every step is retrained on the clean network, as a control.
    """
    scene = Scene(run_fga(network, target, mode, LESSON_BUDGET), victim)
    curve = []
    for step in range(scene.last_step + 1):
        current = scene.trace.network_at(step if is_attacked else 0)
        run = scene.get_step(step).criterion.list_runs(step, is_perturbed=is_attacked)[run_index]
        curve.append(scene.victim.predict_targets(current, [target], run)[0, scene.label])
    return np.array(curve)


class DefendedAttackResult(NamedTuple):
    """A direct attack on a GCN that was trained behind the defence, and then fixed."""

    flips: tuple[Flip, ...]
    confidence: np.ndarray
    dropped_flips: tuple[Flip, ...]  # the added links that the defence drops after the last flip


def run_defended_attack(network: Network, target: int, is_adaptive: bool) -> DefendedAttackResult:
    """Attack a GCN with `LESSON_DEFENCE`: by queries if `is_adaptive`, or else by plain FGA."""
    model = Victim(GCN_SPEC, defence=LESSON_DEFENCE).get_query_model(network)
    trace = (
        attack(network, target, method="query", mode="direct", budget=LESSON_BUDGET, model=model)
        if is_adaptive
        else run_fga(network, target, "direct", LESSON_BUDGET)
    )
    networks = [trace.network_at(step) for step in range(len(trace.flips) + 1)]
    defended, label = LESSON_DEFENCE.apply(networks[-1]), network.require_labels()[target]
    return DefendedAttackResult(
        trace.link_flips,
        np.array([model.predict_proba(attacked)[target, label] for attacked in networks]),
        tuple(
            flip for flip in trace.link_flips if flip.added and not defended.has_link(*flip.pair)
        ),
    )


class GlobalAttackResult(NamedTuple):
    flips: tuple[Flip, ...]
    curve: AccuracyCurve
    statistics: FlipStatistics


def evaluate_global_attack(network: Network, method: str) -> GlobalAttackResult:
    """Flip `GLOBAL_BUDGET_FRACTION` of the links by `method`, and evaluate a retrained GCN."""
    trace = attack_network(
        network, method=method, budget=GLOBAL_BUDGET_FRACTION, model=get_surrogate(network, 0)
    )
    flips = trace.link_flips
    return GlobalAttackResult(
        flips, compute_accuracy_curve(trace, points=5), compute_flip_statistics(network, flips, 0)
    )
