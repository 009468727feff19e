"""The victim's results at one step of an attack. Equal steps of two scenes share them."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from typing import NamedTuple

import numpy as np

from ..core.network import Network
from ..core.perturbation import Perturbation
from ..core.success_criterion import SHARED_RUN, SuccessCriterion, Verdict
from ..evaluation.accuracy import Accuracy, compute_victim_accuracy
from ..models.victim_fits import VictimFit
from ..models.victims import Victim
from ..projections.decision import DECISION, compute_decision_layout
from ..projections.layout import Layout2D
from ..projections.neighbors import find_nearest_nodes
from ..projections.projection import compute_initial_projection, compute_next_projection
from ..runtime.jobs import cached

MAX_CHAINED_STEPS = 100  # up to this step, each projection starts from that of the previous step


def list_chained_steps(step: int) -> Sequence[int]:
    """Return the steps whose projections are needed for that of `step`, including `step`.

    Beyond `MAX_CHAINED_STEPS`, a projection starts from that of step 0.
    """
    return range(step + 1) if step <= MAX_CHAINED_STEPS else (0, step)


class VictimOutput(NamedTuple):
    """The output of the first retraining (`SHARED_RUN`), which is the one that is projected."""

    embeddings: np.ndarray
    probabilities: np.ndarray  # indexed by [node, class]
    nearest_nodes: Sequence[int]  # to the target, by `embeddings`
    dropped_links: np.ndarray  # those that the defence removed from the victim's input


class Frame(NamedTuple):
    """The projection at one step, and the target's nearest nodes in the full embedding."""

    layout: Layout2D
    nearest_nodes: Sequence[int]


@dataclass(frozen=True)
class Step:
    """A clean network with the first perturbations of an attack. It is the key of its results."""

    network: Network
    victim: Victim
    target: int
    label: int  # the class that the attack hides
    perturbations: tuple[Perturbation, ...]

    @property
    def criterion(self) -> SuccessCriterion:
        return self.victim.build_success_criterion(self.label)

    @cached
    def compute_output(self) -> VictimOutput:
        attacked = self.network.apply_flips(self.perturbations)
        victim = self.victim.bind_to_clean_network(self.network)
        if self.perturbations:
            fit = victim.fit(attacked, SHARED_RUN)
        else:
            fit = _fit_clean_victim(attacked, self.victim)
        model = fit.fit_without_labels([self.target])
        defended = fit.network
        embeddings = model.vectors(defended)
        dropped_links = attacked.find_links_not_in(defended)
        return VictimOutput(
            embeddings,
            model.predict_proba(defended),
            find_nearest_nodes(embeddings, self.target),
            dropped_links,
        )

    @cached
    def compute_frame(self, projection: str) -> Frame:
        """Return the 2D layout by `projection`, after computing the steps that it starts from."""
        previous = None
        if self.perturbations and projection != DECISION:
            previous_index = list_chained_steps(len(self.perturbations))[-2]
            previous_step = replace(self, perturbations=self.perturbations[:previous_index])
            previous = previous_step.compute_frame(projection).layout
        embeddings, probabilities, nearest_nodes, _ = self.compute_output()
        required_nodes = [self.target, *nearest_nodes]
        for perturbation in self.perturbations[:MAX_CHAINED_STEPS]:
            required_nodes.extend(perturbation.nodes)
        if projection == DECISION:
            layout = compute_decision_layout(probabilities, self.label, required_nodes)
        elif previous:
            layout = compute_next_projection(previous, embeddings, projection, required_nodes)
        else:
            # All targets share the clean projection. It is refitted if it lacks a required node,
            # or if the victim was trained again without this target's label.
            layout = _project_clean_embeddings(self.network, self.victim, projection)
            clean_embeddings = _compute_clean_embeddings(self.network, self.victim)
            is_unchanged = np.array_equal(embeddings, clean_embeddings)
            if not (is_unchanged and np.isin(required_nodes, layout.nodes).all()):
                layout = compute_next_projection(layout, embeddings, projection, required_nodes)
        return Frame(layout, nearest_nodes)

    @cached
    def predict_target_class(self, run: int) -> int:
        """Return the class that retraining number `run` predicts for the target."""
        if run == SHARED_RUN:
            return int(self.compute_output().probabilities[self.target].argmax())
        victim = self.victim.bind_to_clean_network(self.network)
        attacked = self.network.apply_flips(self.perturbations)
        return int(victim.predict_targets(attacked, [self.target], run).argmax())

    @cached
    def compute_verdict(self) -> Verdict:
        """Return the verdict. Confirming runs are made only if the first run misclassifies."""
        criterion = self.criterion
        clean_step = replace(self, perturbations=())
        clean_predictions = tuple(map(clean_step.predict_target_class, criterion.list_runs(step=0)))
        runs = criterion.list_runs(len(self.perturbations))
        if self.perturbations and not criterion.needs_confirmation(
            self.predict_target_class(SHARED_RUN)
        ):
            runs = [SHARED_RUN]
        return Verdict(criterion, clean_predictions, tuple(map(self.predict_target_class, runs)))


@cached
def compute_clean_accuracy(network: Network, victim: Victim) -> Accuracy:
    return compute_victim_accuracy(victim, network, _fit_clean_victim(network, victim))


@cached
def _fit_clean_victim(network: Network, victim: Victim) -> VictimFit:
    return victim.bind_to_clean_network(network).fit(network, SHARED_RUN)


def _compute_clean_embeddings(network: Network, victim: Victim) -> np.ndarray:
    fit = _fit_clean_victim(network, victim)
    return fit.fit_without_labels([]).vectors(fit.network)


@cached
def _project_clean_embeddings(network: Network, victim: Victim, projection: str) -> Layout2D:
    def compute_projection() -> Layout2D:
        return compute_initial_projection(_compute_clean_embeddings(network, victim), projection)

    return Layout2D(*victim.load_or_compute(network, ("map", projection), compute_projection))
