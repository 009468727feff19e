"""The registry of victims. Each subclass of `VictimSpec` is one way to obtain a model."""

from abc import ABC, abstractmethod
from dataclasses import dataclass
from functools import partial
from typing import Any, ClassVar, NamedTuple

import numpy as np

from ..core.errors import MAX_NODES, InputError, format_short_repr
from ..core.network import Network
from ..core.split import Split
from ..runtime.disk_cache import load_or_compute
from ..runtime.registry import Registry, Spec, UserRole
from ..runtime.user_code import UserCallable, accepts_arguments, wrap_user_callable
from .adapters import MODEL_DESCRIPTION, is_model, record_split, to_model, validate_node_rows
from .base import Model
from .embeddings import EMBEDDINGS, EmbeddingSpec, embed
from .features import InputKind
from .splits import mask_test_labels, split_nodes
from .supervised import fit_supervised
from .victim_fits import ClusteringFit, FixedModelFit, RegressionFit, SupervisedFit, VictimFit

POISONING, EVASION = "poisoning", "evasion"
SETTINGS = {POISONING: "Poisoning: retrained", EVASION: "Evasion: weights fixed"}
CLASSIFICATION, COMMUNITY = "classification", "community"
TASKS = {CLASSIFICATION: 128, COMMUNITY: 20}  # the paper's embedding dimension for each
TASK_TITLES = {CLASSIFICATION: "Node classification", COMMUNITY: "Community deception"}


class FitOptions(NamedTuple):
    """All that determines one training, apart from the network."""

    task: str
    preset: str  # of an embedding
    dim: int  # of an embedding
    input_kind: InputKind | None  # of a supervised model; None lets the validation nodes select it
    split_seed: int
    training_seed: int
    use_disk_cache: bool


@dataclass(frozen=True, eq=False, repr=False, kw_only=True)
class VictimSpec(Spec, ABC):
    """A kind of victim: how it is trained, and the tasks and settings that it supports."""

    tasks: tuple[str, ...] = (CLASSIFICATION,)
    settings: tuple[str, ...] = (POISONING, EVASION)  # the first is the default
    max_nodes: int = MAX_NODES
    reads_weights: bool = False  # otherwise the weights that a defence gives are rounded to links
    vectors_description: str = "hidden layer"  # of what its map shows; formatted with the victim

    is_embedding: ClassVar[bool] = False  # it is a built-in one, which has presets
    selects_input: ClassVar[bool] = False  # it selects an `InputKind` unless the options fix one

    @abstractmethod
    def fit(self, network: Network, options: FitOptions) -> VictimFit:
        """Start one training on `network`, to which any defence has been applied."""

    def get_trained_model(self) -> Model | None:
        """Return the model, if the user gave it already trained."""
        return None

    def get_version(self, network: Network) -> int | str:
        """Return the version under which its results on `network` are saved."""
        return self.version


@dataclass(frozen=True, eq=False, repr=False)
class SupervisedSpec(VictimSpec):
    """A model that `fit_supervised` trains by its name."""

    selects_input = True

    def fit(self, network: Network, options: FitOptions) -> VictimFit:
        train_model = partial(
            fit_supervised, self.name, seed=options.training_seed, input_kind=options.input_kind
        )
        return SupervisedFit(network, train_model, split_nodes(network, options.split_seed))


@dataclass(frozen=True, eq=False, repr=False, kw_only=True)
class EmbeddingVictimSpec(VictimSpec):
    """A built-in embedding, followed by the classifier of the task."""

    embedding: EmbeddingSpec

    is_embedding = True

    @staticmethod
    def from_embedding(embedding: EmbeddingSpec) -> EmbeddingVictimSpec:
        return EmbeddingVictimSpec(
            embedding.name,
            embedding.title,
            version=embedding.version,
            tasks=tuple(TASKS),
            settings=(POISONING,),
            max_nodes=embedding.max_nodes,
            vectors_description=(
                "embedding ({victim.preset} preset, {victim.embedding_dim} dimensions)"
            ),
            embedding=embedding,
        )

    def fit(self, network: Network, options: FitOptions) -> VictimFit:
        preset = options.preset
        dim = options.dim
        seed = options.training_seed

        def compute_arrays() -> list[np.ndarray]:
            return [embed(network, self.embedding, preset=preset, dim=dim, seed=seed)]

        key = self.embedding, preset, dim, seed
        if options.use_disk_cache:
            (embeddings,) = load_or_compute(network, key, compute_arrays)
        else:
            (embeddings,) = compute_arrays()
        return _fit_classifier(network, embeddings, options)

    def get_version(self, network: Network) -> int | str:
        return 1 if network.n_nodes <= self.embedding.unchanged_up_to else self.version


@dataclass(frozen=True, eq=False, repr=False)
class UserFunctionSpec(VictimSpec):
    """A user's function. Only its result tells whether it trains a model or an embedding."""

    def fit(self, network: Network, options: FitOptions) -> VictimFit:
        split = split_nodes(network, options.split_seed)
        result = self._call_function(network, split, options)
        if hasattr(result, "__array__"):
            has_links = network.degrees > 0
            embeddings = validate_node_rows(result, network, self.name) * has_links[:, None]
            return _fit_classifier(network, embeddings.astype(np.float32), options)

        def adapt_result(result: Any) -> Model:
            model = record_split(self._convert_to_model(result, options.task), split)
            model.validate_network(network)
            return model

        def train_model(masked: Network, visible: Split) -> Model:
            return adapt_result(self._call_function(masked, visible, options))

        return SupervisedFit(network, train_model, split, [adapt_result(result)])

    def _call_function(self, network: Network, split: Split, options: FitOptions) -> Any:
        """Call the user's function, which sees only the training and validation labels."""
        assert self.user_callable
        function = self.user_callable.value
        masked = mask_test_labels(network.with_split(*split))
        if accepts_arguments(function, "network", "seed"):
            return function(masked, options.training_seed)
        return function(masked, options.dim, options.training_seed)

    def _convert_to_model(self, result: Any, task: str) -> Model:
        expected = "a row of numbers for each node"
        if task != COMMUNITY:
            if is_model(result):
                return to_model(result)
            expected = f"{MODEL_DESCRIPTION}, or {expected}"
        raise InputError(f"{self.name} must return {expected}; got {format_short_repr(result)}.")


@dataclass(frozen=True, eq=False, repr=False)
class TrainedModelSpec(VictimSpec):
    """A model that the user has trained."""

    def fit(self, network: Network, options: FitOptions) -> VictimFit:
        return FixedModelFit(network, self.get_trained_model())

    def get_trained_model(self) -> Model:
        assert self.user_callable
        return self.user_callable.value


def _fit_classifier(network: Network, embeddings: np.ndarray, options: FitOptions) -> VictimFit:
    """Return the fit that classifies `embeddings` for `options.task`."""
    if options.task == COMMUNITY:
        return ClusteringFit.from_embeddings(network, embeddings, options.training_seed)
    return RegressionFit(network, embeddings, options.training_seed)


def _build_user_spec(user_callable: UserCallable) -> VictimSpec:
    name, version = user_callable.name, user_callable.version
    if is_model(user_callable.value):
        return TrainedModelSpec(
            name,
            name,
            version=version,
            user_callable=user_callable,
            settings=(EVASION,),
            reads_weights=True,  # each model rounds them itself if it must
        )
    may_train_model = accepts_arguments(user_callable.value, "network", "seed")
    return UserFunctionSpec(
        name,
        name,
        version=version,
        user_callable=user_callable,
        tasks=tuple(TASKS),
        settings=(POISONING, EVASION) if may_train_model else (POISONING,),
        vectors_description="vectors that it gives",
    )


class VictimRegistry(Registry[VictimSpec]):
    def resolve(self, value: Any, parameter: str | None = None) -> VictimSpec:
        """Return the spec for `value`, which may also be a trained model."""
        if is_model(value):
            model = to_model(value)
            return self.build_user_spec(wrap_user_callable(model, model.title))
        return super().resolve(value, parameter)


VICTIMS = VictimRegistry(
    "victim",
    [
        SupervisedSpec("gcn", "GCN", reads_weights=True),
        SupervisedSpec("sgc", "SGC", version=2, vectors_description="class scores, its only layer"),
        SupervisedSpec("gat", "GAT", version=2),
        SupervisedSpec("sage", "GraphSAGE", version=2),
        SupervisedSpec(
            "appnp", "APPNP", version=2, vectors_description="hidden layer, spread over links"
        ),
        *map(EmbeddingVictimSpec.from_embedding, EMBEDDINGS.values()),
    ],
    UserRole("a victim", (("network", "seed"), ("network", "dim", "seed")), _build_user_spec),
)
GCN_SPEC = VICTIMS["gcn"]
SUPERVISED_NAMES = tuple(name for name, spec in VICTIMS.items() if isinstance(spec, SupervisedSpec))
