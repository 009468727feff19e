"""`Scene`: the results of one attack on one victim, step by step."""

from dataclasses import KW_ONLY, dataclass, replace
from functools import cached_property
from typing import Any

import numpy as np

from ..core.errors import InputError, check_choice, check_integer, check_type
from ..core.network import Network
from ..core.perturbation import Perturbation
from ..core.success_criterion import Verdict
from ..evaluation.accuracy import Accuracy
from ..models.adapters import resolve_model, resolve_target_class
from ..models.defences import resolve_defence
from ..models.victim_specs import VICTIMS, VictimSpec
from ..models.victims import SMALL_NETWORK_NODES, Victim, select_quick_preset
from ..projections.decision import MAP_TITLES
from ..projections.layout import Layout2D, compute_attack_layout
from ..runtime.jobs import cached
from ..traces.difference import DIFF_METHOD
from ..traces.trace import Trace
from .attacked_model import AttackedModel, resolve_attacked_model
from .flip_effects import FlipEffects, compute_flip_effects
from .step import MAX_CHAINED_STEPS, Frame, Step, compute_clean_accuracy

GENSIM_VICTIM_NAME = "deepwalk-gensim"


@dataclass(frozen=True)
class Scene:
    """One attack on one node, evaluated step by step on one victim.

    Step 0 is the clean network, and step k is the network after the first k flips. Results are
    computed on request and cached. Pass a scene to `figure`, `slideshow` or `view` to draw it.

    Parameters
    ----------
    trace
        A `Trace` that has a target, from `attack`, `shortest_attack` or `diff`. Its network must
        have classes, and its seed determines the victim's.
    embedding
        The victim. One of:

        - an embedding: "deepwalk", "node2vec", "line", "grarep", "graphgan" or "deepwalk-gensim";
        - a supervised model: "gcn", "sgc", "gat", "sage" or "appnp";
        - a trained model;
        - a function `(network, seed)` that returns a model or a row of numbers for each node, or
          a function `(network, dim, seed)` that returns such rows.

        The default is "deepwalk", or the attacked model if that is not a GCN.
    projection
        How the nodes are placed in two dimensions: "tsne" (the default) or "umap" of the victim's
        vectors, or "decision", which plots the score of the target's class against the best
        other score.
    defence
        What is applied to the network before the victim reads it: "jaccard", "svd",
        "low-rank-pruning" or a function `(network)`. The default is no defence.
    model
        The trained model that was attacked. The default is the one that `trace` holds or records.
        Pass it if a saved attack cannot rebuild it; otherwise a newly trained model replaces it.
    task
        "classification" (the default), or "community", which clusters an embedding by K-means.
    preset
        The training settings of a built-in embedding: "paper" or "fast". The default is "paper"
        up to 300 nodes, and "fast" above that.
    dim
        The number of dimensions of an embedding, from 2 to 1,024. The default is 20, or 128 for
        classification on more than 300 nodes.
    setting
        "poisoning" retrains the victim at each step. "evasion" keeps the weights that it learned
        on the clean network, which an embedding cannot do. The default is "poisoning", or
        "evasion" for a victim that is given already trained.

    Raises
    ------
    InputError
        If `trace` has no target or an invalid flip, its network has no classes, an argument is
        none of its choices, or the victim does not support `task`, `setting` or the network.

    Examples
    --------
    >>> import netattack as na
    >>> trace = na.attack(na.load("karate"), "5", budget=4)
    >>> scene = na.Scene(trace, "gcn", "decision", setting="evasion")
    >>> scene.verdict(0).fooled, scene.verdict(4).fooled
    (False, True)
    """

    trace: Trace
    embedding: Any = None
    projection: str = "tsne"
    defence: Any = None
    _: KW_ONLY
    model: Any = None
    task: str = "classification"
    preset: str | None = None
    dim: int | None = None
    setting: str | None = None

    def __post_init__(self) -> None:
        check_type("trace", self.trace, Trace, "a Trace, from attack")
        if self.trace.target is None:
            raise InputError("This trace has no target, and a scene needs an attack on one node.")
        self.trace.check_flips()
        check_choice("projection", self.projection, MAP_TITLES)
        self.network.require_labels()
        vars(self).update(
            model=resolve_model(self.model, self.network),
            embedding=None if self.embedding is None else VICTIMS.resolve(self.embedding),
            defence=resolve_defence(self.defence),
        )
        self.victim.validate(self.network)

    @property
    def network(self) -> Network:
        """The clean network."""
        return self.trace.network

    @property
    def target(self) -> int:
        """The index of the attacked node."""
        assert self.trace.target is not None
        return self.trace.target

    @property
    def last_step(self) -> int:
        """The number of flips in the trace, which is the highest valid `step`."""
        return len(self.trace.flips)

    @cached_property
    def victim(self) -> Victim:
        """The victim, with all its defaults resolved."""
        # The FGA paper's figures of small networks project 20 dimensions.
        dim = 20 if self.dim is None and self.network.n_nodes <= SMALL_NETWORK_NODES else self.dim
        preset = select_quick_preset(self.network) if self.preset is None else self.preset
        spec = self.embedding or self._select_default_victim()
        return Victim(
            spec,
            preset=preset,
            task=self.task,
            defence=self.defence,
            seed=self.trace.seed,
            dim=dim,
            setting=spec.settings[0] if self.setting is None else self.setting,
        )

    def _select_default_victim(self) -> VictimSpec:
        record = self.trace.model_record
        is_rebuilt = record and not record.is_plain_gcn
        model = self.attacked_model.model if is_rebuilt else self.model or self.trace.model
        is_surrogate = model is None or model.get_gradient_model() is not None
        return VICTIMS.resolve("deepwalk" if is_surrogate else model)

    @cached_property
    def attacked_model(self) -> AttackedModel:
        """The model that the trace attacked, or a fallback if a saved attack cannot rebuild it."""
        if self.model:
            return AttackedModel(self.model, is_fallback=False)
        return resolve_attacked_model(self.trace)

    @cached_property
    def label(self) -> int:
        """The index of the target's class, or of its predicted class if it has none."""
        return resolve_target_class(self.attacked_model.model, self.network, self.target)

    @cached_property
    def _perturbations(self) -> tuple[Perturbation, ...]:
        """The trace's, without scores and authors, so that equal steps share their results."""
        return tuple(perturbation.normalize() for perturbation in self.trace.flips)

    def get_step(self, step: int) -> Step:
        """Return the object that computes and caches the victim's results at `step`.

        Parameters
        ----------
        step
            The number of flips applied, from 0 to `last_step`.

        Returns
        -------
        Step
            Its `compute_output()` has the victim's `embeddings` and `probabilities` for every
            node, the target's `nearest_nodes`, and the `dropped_links` of the defence.

        Raises
        ------
        InputError
            If `step` is not an integer in that range.

        Examples
        --------
        >>> import netattack as na
        >>> scene = na.Scene(na.attack(na.load("karate"), "5", budget=1), "gcn")
        >>> scene.get_step(1).compute_output().probabilities.shape
        (34, 2)
        """
        check_integer("step", step, 0, self.last_step)
        return Step(self.network, self.victim, self.target, self.label, self._perturbations[:step])

    def compute_effects(self) -> FlipEffects:
        """Return the effect of each flip on the attacked model, with its weights fixed.

        Returns
        -------
        FlipEffects
            `probabilities` has the target's class probabilities, with a row for each step.
            `fooled_step` is the first step at which the model misclassifies it, or None.

        Examples
        --------
        >>> import netattack as na
        >>> scene = na.Scene(na.attack(na.load("karate"), "5", budget=2))
        >>> scene.compute_effects().probabilities.shape
        (3, 2)
        """
        return _compute_effects(self.trace, self.attacked_model.model, self.defence)

    def compute_layout(self) -> Layout2D:
        """Return the positions at which the network itself is drawn, the same at every step.

        Returns
        -------
        Layout2D
            `nodes` has the sorted indices of the drawn nodes, and `points` a row (x, y) for each.
            Above 200 nodes, only the surroundings of the target and of the flips are drawn.

        Examples
        --------
        >>> import netattack as na
        >>> scene = na.Scene(na.attack(na.load("karate"), "5", budget=1))
        >>> scene.compute_layout().points.shape
        (34, 2)
        """
        perturbations = self._perturbations
        if self.trace.method == DIFF_METHOD or self.last_step > MAX_CHAINED_STEPS:
            # Most perturbations of such a trace are far from the target.
            perturbations = self._select_nearby_perturbations()[:MAX_CHAINED_STEPS]
        return _compute_layout(self.network, self.target, perturbations)

    def _select_nearby_perturbations(self) -> tuple[Perturbation, ...]:
        """Return those that touch the target, or a node that is its neighbor at any step."""
        nearby_nodes = {self.target, *self.network.get_neighbors(self.target).tolist()}
        for perturbation in self._perturbations:
            if self.target in perturbation.nodes:
                nearby_nodes.update(perturbation.nodes)
        return tuple(
            perturbation
            for perturbation in self._perturbations
            if nearby_nodes.intersection(perturbation.nodes)
        )

    def vectors(self, step: int) -> np.ndarray:
        """Return the victim's vector for each node at `step`, which t-SNE or UMAP projects.

        Parameters
        ----------
        step
            The number of flips applied, from 0 to `last_step`.

        Returns
        -------
        numpy.ndarray
            A new array with a row for each node: the embedding, or a model's hidden layer. A
            model without one gives its class scores.

        Raises
        ------
        InputError
            If `step` is not an integer in that range.

        Examples
        --------
        >>> import netattack as na
        >>> scene = na.Scene(na.attack(na.load("karate"), "5", budget=1), "grarep", dim=8)
        >>> scene.vectors(1).shape
        (34, 8)
        """
        return self.get_step(step).compute_output().embeddings.copy()

    def compute_frame(self, step: int) -> Frame:
        """Return the projection at `step`, with the target's nearest nodes.

        Parameters
        ----------
        step
            The number of flips applied, from 0 to `last_step`.

        Returns
        -------
        Frame
            `layout.nodes` has the indices of the projected nodes, and `layout.points` a row (x, y)
            for each. `nearest_nodes` has up to 10 nodes, by the cosine similarity of `vectors`.

        Raises
        ------
        InputError
            If `step` is not an integer in that range.

        Examples
        --------
        >>> import netattack as na
        >>> scene = na.Scene(na.attack(na.load("karate"), "5", budget=1), "gcn", "decision")
        >>> len(scene.compute_frame(1).nearest_nodes)
        10
        """
        return self.get_step(step).compute_frame(self.projection)

    def points(self, step: int) -> np.ndarray:
        """Return each node's position in the projection at `step`.

        Each t-SNE or UMAP projection starts from that of the previous step, so that steps can be
        compared. Beyond step 100, it starts from that of step 0.

        Parameters
        ----------
        step
            The number of flips applied, from 0 to `last_step`.

        Returns
        -------
        numpy.ndarray
            A row (x, y) for each node, NaN if the node is not projected. Above 4,000 nodes only a
            sample is, and t-SNE and UMAP omit a node whose vector is zero.

        Raises
        ------
        InputError
            If `step` is not an integer in that range.

        Examples
        --------
        >>> import netattack as na
        >>> scene = na.Scene(na.attack(na.load("karate"), "5", budget=2), "gcn", "decision")
        >>> scene.points(2).shape
        (34, 2)
        """
        layout = self.compute_frame(step).layout
        points = np.full((self.network.n_nodes, 2), np.nan)
        points[layout.nodes] = layout.points
        return points

    def verdict(self, step: int) -> Verdict:
        """Return the victim's predictions for the target at `step`, and whether it is fooled.

        Under poisoning, the victim is fooled if a first retraining and at least three of all five
        misclassify the target. After a flip, the other four run only if the first is wrong. Under
        evasion, the fixed model's one prediction decides.

        Parameters
        ----------
        step
            The number of flips applied, from 0 to `last_step`.

        Returns
        -------
        Verdict
            `retrainings` is the number of predictions made at this step, and `wrong` the number
            that misclassify. `wrong_when_clean` is that number with no flips; unless it is 0,
            `fooled` is False.

        Raises
        ------
        InputError
            If `step` is not an integer in that range.

        Examples
        --------
        >>> import netattack as na
        >>> scene = na.Scene(na.attack(na.load("karate"), "5", budget=4), "gcn", setting="evasion")
        >>> verdict = scene.verdict(4)
        >>> verdict.fooled, verdict.wrong, verdict.retrainings, verdict.wrong_when_clean
        (True, 1, 1, 0)
        """
        return self.get_step(step).compute_verdict()

    def accuracy(self) -> Accuracy:
        """Return the victim's accuracy on the clean network.

        Returns
        -------
        Accuracy
            `share` is the fraction of test nodes that it classifies correctly, and `balanced` the
            mean of the classes' recalls, which `get_recall(label)` gives. `largest_class` is the
            accuracy of always predicting the largest class. `is_guessing` is whether the victim
            is no better than chance.

        Examples
        --------
        >>> import netattack as na
        >>> scene = na.Scene(na.attack(na.load("karate"), "5", budget=1), "gcn")
        >>> accuracy = scene.accuracy()
        >>> accuracy.share > accuracy.largest_class
        True
        """
        return compute_clean_accuracy(self.network, self.victim)

    def with_gensim(self) -> Scene:
        """Return this scene with gensim's DeepWalk as the victim, as an independent check.

        Returns
        -------
        Scene
            A copy under poisoning, with the victim "deepwalk-gensim" and the preset "paper".

        Examples
        --------
        >>> import netattack as na
        >>> scene = na.Scene(na.attack(na.load("karate"), "5", budget=1), "gcn")
        >>> scene.with_gensim().victim.spec.name
        'deepwalk-gensim'
        """
        return replace(self, embedding=GENSIM_VICTIM_NAME, preset="paper", setting=None)


_compute_effects = cached(compute_flip_effects)
_compute_layout = cached(compute_attack_layout)
