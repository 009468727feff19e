"""The model that an attack is evaluated on, with its weights fixed or trained anew."""

from collections.abc import Callable, Sequence
from dataclasses import KW_ONLY, dataclass, replace
from typing import Any

import numpy as np

from ..core.errors import InputError, check_choice, check_integer
from ..core.network import Network, check_node_count
from ..core.seeds import derive_seed
from ..core.success_criterion import CONFIRMED, FIXED, SuccessCriterion
from ..runtime.disk_cache import load_or_compute
from ..runtime.jobs import cached
from .base import Model
from .defences import DefenceSpec, defend_network, resolve_defence
from .defences.low_rank import round_to_links
from .defended import wrap_with_defence
from .embeddings import MAX_DIM, PRESETS
from .features import InputKind
from .surrogate import get_surrogate
from .victim_fits import FixedModelFit, VictimFit
from .victim_specs import (
    CLASSIFICATION,
    EVASION,
    GCN_SPEC,
    POISONING,
    SETTINGS,
    TASKS,
    VICTIMS,
    FitOptions,
    VictimSpec,
)

SMALL_NETWORK_NODES = 300  # up to this size, the paper's preset takes a fraction of a second
# Why a victim supports only one setting.
SETTING_ERRORS = {
    POISONING: "is an embedding, which can only be retrained. Its setting is poisoning.",
    EVASION: "is already trained, so its setting is evasion. To retrain it, give a function "
    "(network, seed) that trains it.",
}


def select_quick_preset(network: Network) -> str:
    """Return the name of the embedding preset that trains quickly enough for a page."""
    return "paper" if network.n_nodes <= SMALL_NETWORK_NODES else "fast"


@dataclass(frozen=True)
class Victim:
    """A kind of victim, with the settings under which it is trained and evaluated.

    >>> import netattack as na
    >>> clean = na.load("karate")
    >>> victim = resolve_victim("gcn", setting="evasion").bind_to_clean_network(clean)
    >>> attacked = clean.apply_flips([clean.build_flip(0, 33)])
    >>> victim.fit(attacked, run=0).predict_held_out([0]).shape
    (1, 2)
    """

    spec: VictimSpec
    _: KW_ONLY
    preset: str = "paper"
    task: str = CLASSIFICATION
    defence: DefenceSpec | None = None
    seed: int = 0
    dim: int | None = None  # default: the paper's for the task
    setting: str = POISONING
    # `bind_to_clean_network` sets these.
    fixed_model: Model | None = None
    input_kind: InputKind | None = None

    @property
    def embedding_dim(self) -> int:
        """`dim`, or else the paper's dimension for the task."""
        return self.dim or TASKS[self.task]

    @property
    def is_plain_gcn(self) -> bool:
        """Whether it is the built-in GCN with no defence, as the attacker's surrogate is."""
        return self.spec == GCN_SPEC and self.defence is None

    @property
    def can_be_queried(self) -> bool:
        """Whether a trained model of it predicts on other links, which an embedding cannot."""
        return EVASION in self.spec.settings

    def validate(self, network: Network) -> None:
        """Raise `InputError` unless `spec` supports the settings and `network`."""
        spec = self.spec
        check_choice("preset", self.preset, PRESETS)
        check_choice("task", self.task, TASKS)
        check_choice("setting", self.setting, SETTINGS)
        if self.dim is not None:
            check_integer("dim", self.dim, 2, MAX_DIM)
        if self.task not in spec.tasks:
            raise InputError(
                f"{spec.title} is supervised, so it does not support task={self.task!r}."
            )
        trained_model = spec.get_trained_model()
        if trained_model:
            trained_model.validate_network(network)
        if self.setting not in spec.settings:
            raise InputError(f"{spec.title} {SETTING_ERRORS[spec.settings[0]]}")
        check_node_count(network, spec.title, spec.max_nodes)

    def build_success_criterion(self, label: int, rule: str = CONFIRMED) -> SuccessCriterion:
        """Return the criterion for a target of class `label`. `rule` applies only to poisoning."""
        return SuccessCriterion(label, FIXED if self.setting == EVASION else rule)

    def bind_to_clean_network(self, clean: Network) -> Victim:
        """Return this victim with all that it takes from `clean` fixed for every later `fit`.

        Under evasion that is the trained model. Under poisoning it is the kind of input, so that
        a retraining costs one fit, and a flip cannot switch the victim to another input.
        """
        if self.setting == EVASION:
            return replace(self, fixed_model=self.get_clean_model(clean))
        if self.spec.selects_input and clean.features is not None:
            return replace(self, input_kind=self.get_clean_model(clean).get_input_kind())
        return self

    def get_clean_model(self, clean: Network) -> Model:
        """Return the model trained on `clean` behind `defence`, which is not inside the model."""
        trained_model = self.spec.get_trained_model()
        if trained_model:
            return trained_model
        if self.is_plain_gcn:
            return get_surrogate(clean, self.seed)
        # Victims that differ only in other settings share the model.
        victim = Victim(self.spec, task=self.task, defence=self.defence, seed=self.seed)
        return _train_clean_model(victim, clean)

    def get_query_model(self, clean: Network) -> Model:
        """Return what an attacker queries: the clean model, or a GCN, with `defence` inside it."""
        gcn = Victim(GCN_SPEC, defence=self.defence, seed=self.seed)
        model = (self if self.can_be_queried else gcn).get_clean_model(clean)
        return wrap_with_defence(model, self.defence, clean)

    def apply_defence(self, network: Network) -> Network:
        """Return `network` as this victim trains on it."""
        defended = defend_network(network, self.defence)
        return defended if self.spec.reads_weights else round_to_links(defended)

    def fit(self, network: Network, run: int) -> VictimFit:
        """Start retraining number `run` on `network`. Its seed is unrelated to the attack's."""
        if self.fixed_model:
            return FixedModelFit(defend_network(network, self.defence), self.fixed_model)
        options = self._build_fit_options(self.derive_training_seed(run), use_disk_cache=run == 0)
        return self.spec.fit(self.apply_defence(network), options)

    def predict_targets(self, network: Network, targets: Sequence[int], run: int) -> np.ndarray:
        """Return each target's class probabilities, from a model that has not seen its class."""
        fit = self.fit(network, run)
        return np.vstack([fit.predict_held_out([target]) for target in targets])

    def load_or_compute(
        self, network: Network, key: object, compute: Callable[[], Sequence[np.ndarray]]
    ) -> Sequence[np.ndarray]:
        """Return `compute()` through the disk cache, under `key` and this victim.

        A user's code may read anything, and a fixed model has no key, so neither is cached.
        """
        has_user_code = self.spec.user_callable or (self.defence and self.defence.user_callable)
        if has_user_code or self.fixed_model:
            return compute()
        return load_or_compute(network, (key, self), compute)

    def derive_training_seed(self, run: int) -> int:
        """Return the seed of retraining number `run`."""
        return derive_seed(self.seed, "victim", run)

    def _build_fit_options(self, training_seed: int, use_disk_cache: bool) -> FitOptions:
        return FitOptions(
            task=self.task,
            preset=self.preset,
            dim=self.embedding_dim,
            input_kind=self.input_kind,
            split_seed=self.seed,
            training_seed=training_seed,
            use_disk_cache=use_disk_cache,
        )


@cached
def _train_clean_model(victim: Victim, clean: Network) -> Model:
    """Train with `victim.seed` itself, so that the model is the one that `train` returns."""
    options = victim._build_fit_options(victim.seed, use_disk_cache=False)
    fit = victim.spec.fit(victim.apply_defence(clean), options)
    if fit.is_embedding:
        raise InputError(f"{victim.spec.title} {SETTING_ERRORS[POISONING]}")
    return fit.fit_without_labels([])


def resolve_victim(victim: Any, *, defence: Any = None, **settings: Any) -> Victim:
    """Return a `Victim` for a victim and a defence in any form that users give them."""
    return Victim(VICTIMS.resolve(victim), defence=resolve_defence(defence), **settings)
