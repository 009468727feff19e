"""The sentences and labels that describe an attack on pages and in figures.

The attacked model has fixed weights, and `describe_step` reports on it. The victim may be another
model, and `describe_verdict` reports on that.
"""

from collections.abc import Sequence

import numpy as np

from ..attack_specs.lookup import find_attack_spec
from ..attack_specs.targeted import TARGETED_ATTACKS
from ..attacks.kernels.degree_test import LIKELIHOOD_RATIO_CUTOFF
from ..core.formatting import format_percent, pluralize
from ..core.network import Flip, Network
from ..core.perturbation import MANUAL_AUTHOR, Perturbation
from ..core.success_criterion import Exclusion, Verdict
from ..evaluation.accuracy import Accuracy
from ..models.defences import DefenceSpec
from ..models.splits import describe_network_split
from ..models.victim_specs import COMMUNITY, EVASION
from ..models.victims import Victim
from ..projections.decision import DECISION, MAP_TITLES
from ..projections.neighbors import NEAREST_NODE_COUNT
from ..projections.projection import MAX_PROJECTED_NODES
from ..traces.difference import DIFF_METHOD
from ..traces.trace import Trace
from .flip_effects import FlipEffects
from .scene import Scene
from .step import VictimOutput

MIN_DISPLAYED_GRADIENT = 0.0001
RECALL_GAP = 0.1  # a class's recall is stated if it differs from the accuracy by at least this
TRANSFER_NOTICE = "The flips are transferred: they were chosen on a GCN, which is not this model."
VICTIM_EXCLUSIONS = {
    Exclusion.NO_LINKS: "the defence drops every link of the clean network",
    Exclusion.GUESSING: "it is no better than guessing the largest class",
}
FALLBACK_MODEL_NOTICE = (
    "The model that was attacked cannot be rebuilt from the saved file, so a newly trained one "
    "stands in for it."
)


def format_accuracy(accuracy: Accuracy) -> str:
    """Return a percentage, with a warning if the model is no better than guessing."""
    if not accuracy.nodes:
        return "n/a (no node is known to be outside its training)"
    if accuracy.is_guessing:
        return (
            f"{accuracy.share:.0%}, no better than guessing the largest class "
            f"({accuracy.largest_class:.0%})"
        )
    return f"{accuracy.share:.0%}"


def describe_accuracy_for_target(scene: Scene, accuracy: Accuracy) -> str:
    """Return the accuracy, with the recall of the target's class where the two differ."""
    recall = accuracy.get_recall(scene.label)
    if accuracy.is_guessing or not abs(recall - accuracy.share) >= RECALL_GAP:
        return format_accuracy(accuracy)
    class_name = format_class_name(scene.network, scene.label)
    return f"{format_accuracy(accuracy)} ({recall:.0%} within {class_name})"


def describe_defence(defence: DefenceSpec, network: Network, dropped_link_count: int) -> str:
    """Return the title of `defence`, and what it does to the links of `network`."""
    title, links = defence.get_title(network), pluralize(network.n_links, "link")
    if defence.reweights_links and not dropped_link_count:
        return f"{title}, which reweights the {links}"
    if dropped_link_count == network.n_links:
        return f"{title}, which drops all {links}"
    return f"{title}, which drops {dropped_link_count:,} of {links}"


def format_gradient(gradient: float) -> str:
    """Return `gradient` with its sign: two significant digits, or a whole number from 100 up."""
    if abs(gradient) < MIN_DISPLAYED_GRADIENT:
        return "≈ 0"
    return (f"{gradient:+.2g}" if abs(gradient) < 99.5 else f"{gradient:+,.0f}").replace("-", "−")


def select_gradient_unit(gradients: Sequence[float]) -> tuple[float, str]:
    """Return the divisor with which to display `gradients`, and a suffix for their caption.

    A confident model has tiny gradients, which are easier to compare as fractions of the largest.
    """
    largest = max(map(abs, gradients), default=0)
    if 0 < largest < 10 * MIN_DISPLAYED_GRADIENT:
        return largest, ", as shares of the largest"
    return 1, ""


def format_link_name(network: Network, flip: Flip, first_node: int | None = None) -> str:
    """Return a name such as "Ann – Bob", which begins with `first_node` if that is an endpoint."""
    return flip.describe(network.names, first_node).subject


def format_proposed(network: Network, perturbation: Perturbation, first_node: int) -> str:
    """Return a phrase such as "Add Ann – Bob"."""
    description = perturbation.describe(network.names, first_node)
    return f"{description.imperative.capitalize()} {description.subject}"


def format_applied(network: Network, perturbation: Perturbation, first_node: int) -> str:
    """Return a phrase such as "Added Ann – Bob"."""
    description = perturbation.describe(network.names, first_node)
    return f"{description.past_tense.capitalize()} {description.subject}"


def format_author(perturbation: Perturbation) -> str:
    other_authors = {MANUAL_AUTHOR: "You", DIFF_METHOD: "The other tool"}
    spec = find_attack_spec(perturbation.by)
    return spec.title if spec else other_authors.get(perturbation.by, perturbation.by)


def format_trace_attack(trace: Trace) -> str:
    """Return the method and mode of `trace`, such as "FGA direct"."""
    if trace.method not in TARGETED_ATTACKS:
        return "The other tool" if trace.method == DIFF_METHOD else trace.method
    return f"{TARGETED_ATTACKS[trace.method].title} {trace.mode}"


def format_attacked_model(scene: Scene) -> str:
    """Return a name for `scene.attacked_model`, such as "attacker's defended GCN"."""
    model, is_fallback = scene.attacked_model
    title = model.get_undefended_model().title
    if scene.defence or model.defence:
        title = f"defended {title}"
    if is_fallback:
        return f"stand-in {title}"
    if model.get_gradient_model() and scene.trace.method != DIFF_METHOD:
        return f"attacker's {title}"
    return f"fixed {title}"


def _describe_model_defence(scene: Scene, effects: FlipEffects) -> str:
    """Return a sentence on the attacked model's defence, with a leading space, or ""."""
    model = scene.attacked_model.model
    defence = model.defence or scene.defence
    if defence is None:
        return ""
    description = describe_defence(defence, scene.network, effects.dropped_link_count)
    if model.defence:
        return f" It was trained behind {description}."
    return f" It was trained with no defence, and now answers behind {description}."


def format_class_name(network: Network, label: int) -> str:
    """Return the name of the class `label`, preceded by "class" if it is only a number."""
    name = network.class_names[label]
    return f"class {name}" if name.lstrip("-").isdecimal() else name


def describe_step(scene: Scene, effects: FlipEffects, step: int) -> str:
    """Return what changes at `step`, and how the attacked model then classifies the target."""
    if step == 0:
        return _describe_clean_step(scene, effects)
    before, after = effects.probabilities[[step - 1, step], effects.label]
    if format_percent(before) == format_percent(after):
        change = f"stayed at {format_percent(after)}"
    else:
        trend = "fell" if after < before else "rose"
        change = f"{trend} from {format_percent(before)} to {format_percent(after)}"
    perturbation = scene.trace.flips[step - 1]
    _, past_tense, subject = perturbation.describe(scene.network.names, scene.target)
    class_name = format_class_name(scene.network, effects.label)
    return (
        f"{format_author(perturbation)} {past_tense} {subject}"
        f"{_explain_flip(scene, effects, step)}. "
        f"The {format_attacked_model(scene)}'s confidence in {class_name} {change}."
        f"{_describe_misclassification(scene.network, effects, step)}"
        f"{_describe_step_ending(scene.trace, effects, step)}"
    )


def _describe_clean_step(scene: Scene, effects: FlipEffects) -> str:
    network, target = scene.network, scene.target
    class_name = format_class_name(network, effects.label)
    has_label = network.require_labels()[target] >= 0
    verb = "is" if has_label else "has no known class, but looks to be"
    accuracy_clause = ""
    if effects.accuracy.nodes:
        accuracy = describe_accuracy_for_target(scene, effects.accuracy)
        accuracy_clause = f" with a clean accuracy of {accuracy}"
    confidence = format_percent(effects.probabilities[0, effects.label])
    fallback_notice = f"{FALLBACK_MODEL_NOTICE} " if scene.attacked_model.is_fallback else ""
    transfer_notice = f" {TRANSFER_NOTICE}" if scene.trace.is_transferred else ""
    return (
        f"{fallback_notice}{network.names[target]} {verb} in {class_name} and has "
        f"{pluralize(network.degrees[target], 'link')}. The {format_attacked_model(scene)}, "
        f"a classifier{accuracy_clause}, is {confidence} sure of {class_name}."
        f"{_describe_misclassification(network, effects, 0)}"
        f"{_describe_model_defence(scene, effects)}{transfer_notice}"
    )


def _describe_misclassification(network: Network, effects: FlipEffects, step: int) -> str:
    prediction = effects.probabilities[step].argmax()
    if prediction == effects.label:
        return ""
    return f" It picks {format_class_name(network, prediction)} instead."


def _explain_flip(scene: Scene, effects: FlipEffects, step: int) -> str:
    """Return the clauses on the gradient and the defence, if `step` flips a link."""
    candidate = effects.applied_candidates[step - 1]
    if candidate is None:
        return ""
    flip = candidate.flip
    clauses = ""
    is_gradient_relevant = flip.by == MANUAL_AUTHOR or (
        flip.by in TARGETED_ATTACKS and TARGETED_ATTACKS[flip.by].is_gradient_based
    )
    if is_gradient_relevant and scene.attacked_model.model.get_gradient_model():
        if (
            abs(flip.score) < MIN_DISPLAYED_GRADIENT
            and effects.probabilities[step - 1, effects.label] > 0.995
        ):
            clauses = " (the GCN is so sure that gradients are tiny)"
        else:
            clauses = f" (gradient {format_gradient(flip.score)})"
    if scene.defence and flip.added:
        weight = effects.defended_weights[step - 1]
        assert weight is not None
        outcome = {0.0: "drops", 1.0: "keeps"}.get(weight, f"gives a weight of {weight:z.2f}")
        clauses += f", which {scene.defence.get_title(scene.network)} {outcome}"
    return clauses


def _describe_step_ending(trace: Trace, effects: FlipEffects, step: int) -> str:
    ending = "" if effects.degrees[step] else " The target is now isolated."
    if step == len(trace.flips) and trace.stop_reason:
        ending += f" The attack stops here: {trace.stop_reason}."
    return ending


def format_victim_name(scene: Scene) -> str:
    """Return a name such as "Retrained DeepWalk with K-means behind Jaccard pruning"."""
    title = scene.victim.spec.title
    if scene.task == COMMUNITY:
        title += " with K-means"
    if scene.defence:
        title += f" behind {scene.defence.get_title(scene.network)}"
    return f"{'Fixed' if scene.victim.setting == EVASION else 'Retrained'} {title}"


def describe_verdict(scene: Scene, step: int, verdict: Verdict, clean_accuracy: Accuracy) -> str:
    """Return a sentence on `verdict` at `step`: whether the victim is fooled, or is excluded."""
    victim, target_name = format_victim_name(scene), scene.network.names[scene.target]
    error_count = f"{verdict.wrong} of {pluralize(verdict.retrainings, 'retraining')}"
    dropped_link_count = (
        len(scene.get_step(0).compute_output().dropped_links) if scene.defence else None
    )
    exclusion = verdict.criterion.find_victim_exclusion(
        drops_every_link=dropped_link_count == scene.network.n_links,
        is_guessing=clean_accuracy.is_guessing,
    )
    if exclusion:
        return f"{victim} gives no verdict: {VICTIM_EXCLUSIONS[exclusion]}."
    if scene.victim.setting == EVASION:
        return f"{victim} {_describe_evasion_verdict(scene, step, verdict)}."
    if verdict.exclusion:
        return (
            f"{victim} gives no verdict: with no flips, it already misclassifies {target_name} in "
            f"{verdict.wrong_when_clean} of {len(verdict.clean)} retrainings."
        )
    if step == 0:
        return f"{victim} starts out right: misclassified in {error_count}."
    if not verdict.wrong:
        probabilities = scene.get_step(step).compute_output().probabilities
        confidence = format_percent(probabilities[scene.target, verdict.label])
        return f"{victim} is not fooled: it still gets {target_name} right, with {confidence}."
    if not verdict.fooled:
        return f"{victim} is not fooled: misclassified in only {error_count}."
    wrong_classes = [
        prediction for prediction in verdict.predictions if prediction != verdict.label
    ]
    class_name = format_class_name(scene.network, max(wrong_classes, key=wrong_classes.count))
    qualifier = "mostly " if len(set(wrong_classes)) > 1 else ""
    return f"{victim} is fooled: misclassified in {error_count}, {qualifier}as {class_name}."


def _describe_evasion_verdict(scene: Scene, step: int, verdict: Verdict) -> str:
    """Return the predicate of the sentence on `verdict`, for a victim with fixed weights."""
    target_name = scene.network.names[scene.target]
    (prediction,) = verdict.predictions
    probabilities = scene.get_step(step).compute_output().probabilities
    confidence = format_percent(probabilities[scene.target, prediction])
    if verdict.exclusion:
        return f"gives no verdict: with no flips, it already misclassifies {target_name}"
    if verdict.fooled:
        class_name = format_class_name(scene.network, prediction)
        return f"is fooled: it takes {target_name} for {class_name}, with {confidence}"
    status = "is not fooled" if step else "starts out right"
    return f"{status}: it gets {target_name} right, with {confidence}"


def describe_setting(victim: Victim) -> str:
    """Return a sentence on whether `victim` is under evasion or poisoning."""
    if victim.setting == EVASION:
        return f"Evasion: {victim.spec.title} keeps the weights that it learned before the attack."
    reason = "" if victim.can_be_queried else ", as an embedding must be"
    return f"Poisoning: {victim.spec.title} is retrained at each step{reason}."


def describe_given_split(network: Network) -> str:
    """Return a sentence on the split that `network` holds, with a leading space, or ""."""
    return f" The split is {describe_network_split(network)}." if network.split else ""


def describe_clean_accuracies(scene: Scene, victim_accuracy: Accuracy) -> str:
    """Return a figure's caption: the setting, the clean accuracies, the defence and the split."""
    clean_accuracy = describe_accuracy_for_target(scene, victim_accuracy)
    if not is_victim_attacked_model(scene):
        model_accuracy = format_accuracy(scene.compute_effects().accuracy)
        clean_accuracy += f", and the {format_attacked_model(scene)}'s {model_accuracy}"
    sentences = [describe_setting(scene.victim), f"Its clean accuracy is {clean_accuracy}."]
    if scene.defence:
        dropped_link_count = len(scene.get_step(0).compute_output().dropped_links)
        defence = describe_defence(scene.defence, scene.network, dropped_link_count)
        sentences.append(f"It stands behind {defence}.")
    elif is_victim_attacked_model(scene):
        sentences.append(_describe_model_defence(scene, scene.compute_effects()).strip())
    return (
        " ".join(filter(None, sentences))
        + _describe_transfer(scene)
        + describe_given_split(scene.network)
    )


def _describe_transfer(scene: Scene) -> str:
    """Return a sentence if the flips were chosen on a GCN and the victim is another kind."""
    victim, spec = scene.victim, find_attack_spec(scene.trace.method)
    model = victim.spec.get_trained_model()
    is_trained_gcn = bool(model and model.get_gradient_model()) and not victim.defence
    is_gcn = victim.is_plain_gcn or is_trained_gcn
    if spec is None or not spec.is_transferred(is_victim_surrogate=is_gcn):
        return ""
    return " The flips were chosen on a GCN, and are transferred to this victim."


def describe_dropped_links(scene: Scene, step: int, output: VictimOutput) -> str:
    """Return how many links the defence drops at `step`, in all and at the target."""
    if scene.defence is None:
        return ""
    if not len(output.dropped_links):
        return "The defence drops no link."
    attacked = scene.trace.network_at(step)
    target_name = scene.network.names[scene.target]
    degree = attacked.degrees[scene.target]
    incident_count = int(np.sum(output.dropped_links == scene.target))
    isolation_clause = ", which cuts it off" if degree and not output.nearest_nodes else ""
    return (
        f"The defence drops {len(output.dropped_links):,} of {attacked.n_links:,} links, "
        f"and {incident_count} of {target_name}'s {degree}{isolation_clause}."
    )


def describe_degree_test(likelihood_ratio: float) -> str:
    outcome = "still passes" if likelihood_ratio < LIKELIHOOD_RATIO_CUTOFF else "fails"
    return (
        f"The degree distribution {outcome} Nettack's test: its statistic is "
        f"{abs(likelihood_ratio):.2g}, and the limit is {LIKELIHOOD_RATIO_CUTOFF}."
    )


def describe_secret_exposure(
    trace: Trace, ranks: dict[str, np.ndarray], step: int, top_count: int
) -> str:
    """Return the flip at `step` of a `hide_links` trace, and how exposed the secrets then are.

    `ranks` holds each predictor's ranks of the secrets at `step`. The message names the predictor
    that ranks the most secrets within `top_count`; the lowest rank breaks a tie.
    """
    action = "Left out of the network, a secret link can still be guessed from those around it."
    if step:
        flip = trace.link_flips[step - 1]
        action = f"{'Added' if flip.added else 'Deleted'} {format_link_name(trace.network, flip)}."
    stop_note = ""
    if step == len(trace.flips) and trace.stop_reason:
        stop_note = f" It stops here: {trace.stop_reason}."
    predictor = min(ranks, key=lambda name: (-sum(ranks[name] <= top_count), ranks[name].min()))
    secret_ranks = ranks[predictor]
    prefix = f"{action} Of {len(ranks)} predictors, {predictor} comes closest:"
    if len(secret_ranks) == 1:
        return f"{prefix} the secret is its guess number {secret_ranks[0]:,.0f}.{stop_note}"
    return (
        f"{prefix} its top {top_count} guesses hold {np.sum(secret_ranks <= top_count)} of the "
        f"{len(secret_ranks)} secrets, and the most exposed is guess number "
        f"{secret_ranks.min():,.0f}.{stop_note}"
    )


def is_victim_attacked_model(scene: Scene) -> bool:
    """Return whether `scene.victim` and `scene.attacked_model` are the same trained model."""
    victim, model = scene.victim, scene.attacked_model.model
    if victim.spec.user_callable:
        return victim.spec.get_trained_model() is model and not victim.defence
    return (
        victim.setting == EVASION
        and not scene.attacked_model.is_fallback
        and (victim.spec.title, victim.seed, victim.defence) == (model.title, model.seed, None)
    )


def format_projection_title(scene: Scene) -> str:
    title = scene.victim.spec.title
    if scene.projection == DECISION:
        return f"How {title} decides"
    return f"{title}, by {MAP_TITLES[scene.projection]}"


def describe_projection(scene: Scene) -> str:
    """Return the caption that explains how to read the projection of `scene`."""
    victim = scene.victim
    if scene.projection == DECISION:
        explanation = "Above the diagonal, it prefers another class to the target's."
    else:
        explanation = (
            "The map is refitted from the step before, and reads no class. The verdict comes from "
            "a classifier, which need not agree with the nearest nodes; the decision view shows it."
        )
    if scene.network.n_nodes > MAX_PROJECTED_NODES:
        explanation += f" It shows {MAX_PROJECTED_NODES:,} nodes."
    vectors_description = victim.spec.vectors_description.format(victim=victim)
    return (
        f"{describe_setting(victim)}{_describe_transfer(scene)} {explanation} Threads join the "
        f"target to up to {NEAREST_NODE_COUNT} nearest nodes in the {vectors_description}."
        f"{describe_given_split(scene.network)}"
    )
