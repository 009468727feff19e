"""The Attack page's settings, and the job that computes the trace that they describe."""

from dataclasses import replace
from typing import Any, Self

from ...attack_specs.targeted import TARGETED_ATTACKS
from ...attacks.state import AttackState
from ...attacks.targeted_attack import run_targeted_attack
from ...core.constraints import Constraints
from ...core.errors import MAX_LINKS, MAX_SEED, InputError
from ...core.network import Network
from ...core.perturbation import MANUAL_AUTHOR, Perturbation
from ...evaluation.targets import select_example_target
from ...experiments.attack_variants import list_attack_names, parse_attack
from ...models.defences import DEFENCES
from ...models.embeddings import MAX_DIM, PRESETS
from ...models.surrogate import get_surrogate
from ...models.victim_specs import POISONING, TASKS, VICTIMS
from ...models.victims import Victim, resolve_victim
from ...projections.decision import MAP_TITLES
from ...runtime.jobs import Job
from ...scenes.manual_attack import MAX_MANUAL_FLIPS
from ...scenes.scene import Scene
from ...traces.difference import diff
from ...traces.model_record import ModelRecord
from ...traces.trace import Trace
from ...traces.url_format import parse_perturbations, serialize_perturbations
from ..networks import declare_attacked_param, declare_network_param
from ..params import (
    BOOLEAN_CODEC,
    NODE_CODEC,
    ParamCodec,
    ParsedSettings,
    build_choice_codec,
    build_integer_codec,
    build_optional_codec,
)
from ..settings import Settings, declare_param

TARGET_FIELDS = ("network", "target")
ATTACK_FIELDS = ("method", "mode", "budget", "seed", "degree_test")
# The fields in `Trace.view`, which a saved attack restores.
SAVED_VIEW_FIELDS = (
    "embedding",
    "map",
    "defence",
    "setting",
    "task",
    "preset",
    "dim",
    "turn",
    "rival",
    "budget",
    "step",
)
CLICK_ACTIONS = {"attack": "Attacks it", "inspect": "Inspects it"}
TABS = {
    "inspect": "Inspect a node",
    "notice": "Would anyone notice?",
    "shortest": "The shortest attack",
    "figure": "Before and after",
    "files": "Save, share or reopen",
}
FLIPS_CODEC: ParamCodec[tuple[Perturbation, ...]] = ParamCodec(
    lambda _, text, parsed: parse_perturbations(parsed.network, text, MAX_MANUAL_FLIPS),
    lambda flips, _: serialize_perturbations(flips),
)


def list_available_victims(parsed: ParsedSettings) -> list[str]:
    """Return the names of the victims whose size limit allows `parsed.network`."""
    return [name for name, spec in VICTIMS.items() if parsed.network.n_nodes <= spec.max_nodes]


def _parse_turn(name: str, text: str, parsed: ParsedSettings) -> bool:
    is_manual = BOOLEAN_CODEC.parse(name, text, parsed)
    if is_manual and parsed.attacked:
        raise InputError("Another tool's attack cannot be taken over.")
    return is_manual


def get_available_tasks(parsed: ParsedSettings) -> tuple[str, ...]:
    return VICTIMS[parsed.embedding].tasks


def _parse_rival(name: str, text: str, parsed: ParsedSettings) -> str:
    if parsed.turn:
        raise InputError("There is no race during your turn.")
    return build_choice_codec(list_attack_names()).parse(name, text, parsed)


def _get_default_target(parsed: ParsedSettings) -> int:
    return select_example_target(parsed.network) if len(parsed.network.class_names) > 1 else 0


def _get_default_first_endpoint(parsed: ParsedSettings) -> int:
    """Return the first endpoint for manual flips: the target, if the mode allows direct flips.

    Otherwise it is the target's first neighbor or, for an isolated target, the first other node.
    """
    target = parsed.target
    if Constraints(target, parsed.mode).allows_direct:
        return target
    neighbors = parsed.network.get_neighbors(target)
    if len(neighbors):
        return int(neighbors[0])
    return 1 if target == 0 else 0


class AttackSettings(Settings, page="attack"):
    """The settings of the Attack page. The fields' names are its URL parameters."""

    network: Network = declare_network_param("dolphins")
    target: int = declare_param(
        NODE_CODEC, _get_default_target, resets_with=["network"], is_always_in_url=True
    )
    method: str = declare_param(build_choice_codec(TARGETED_ATTACKS), "fga")
    mode: str = declare_param(
        build_choice_codec(lambda parsed: TARGETED_ATTACKS[parsed.method].modes),
        lambda parsed: TARGETED_ATTACKS[parsed.method].modes[0],
        is_always_in_url=True,
    )
    budget: int = declare_param(build_integer_codec(1, MAX_MANUAL_FLIPS), 10)
    seed: int = declare_param(build_integer_codec(0, MAX_SEED), 0, is_always_in_url=True)
    degree_test: bool = declare_param(BOOLEAN_CODEC, True)
    # The network after another tool's attack. If it is set, the page shows the differences.
    attacked: Network | None = declare_attacked_param()
    # The seed of the attacked GCN, which in a saved attack may differ from `seed`.
    model_seed: int = declare_param(
        build_integer_codec(0, MAX_SEED),
        lambda parsed: parsed.seed,
        resets_with=["network", "seed"],
    )
    # Whether a saved attack's model is unavailable, so that a fallback GCN replaces it.
    stand_in: bool = declare_param(BOOLEAN_CODEC, False, resets_with=TARGET_FIELDS + ATTACK_FIELDS)

    # The victim.
    embedding: str = declare_param(build_choice_codec(list_available_victims), "deepwalk")
    setting: str = declare_param(
        build_choice_codec(lambda parsed: VICTIMS[parsed.embedding].settings), POISONING
    )
    task: str = declare_param(build_choice_codec(get_available_tasks), next(iter(TASKS)))
    preset: str | None = declare_param(
        build_optional_codec(build_choice_codec(PRESETS)), None, resets_with=["network"]
    )
    dim: int | None = declare_param(
        build_optional_codec(build_integer_codec(2, MAX_DIM)), None, resets_with=["network"]
    )
    map: str = declare_param(build_choice_codec(MAP_TITLES), "tsne")
    defence: str | None = declare_param(build_optional_codec(build_choice_codec(DEFENCES)), None)

    # Whether manual mode is on.
    turn: bool = declare_param(
        replace(BOOLEAN_CODEC, parse=_parse_turn), False, resets_with=["network", "attacked"]
    )
    # The name of a second attack, which races against the first.
    rival: str | None = declare_param(build_optional_codec(ParamCodec(_parse_rival)), None)
    # The initial flips, from which the attack continues.
    flips: tuple[Perturbation, ...] = declare_param(
        FLIPS_CODEC, (), resets_with=[*TARGET_FIELDS, "attacked"]
    )
    step: int = declare_param(
        build_integer_codec(0, MAX_LINKS),
        0,
        resets_with=[*TARGET_FIELDS, "attacked"],
        is_minor=True,
        is_always_in_url=True,
    )

    # The first endpoint of the next manual flip.
    first_end: int = declare_param(
        NODE_CODEC, _get_default_first_endpoint, resets_with=[*TARGET_FIELDS, "mode"], is_minor=True
    )
    hint: bool = declare_param(BOOLEAN_CODEC, False, is_minor=True)
    click: str = declare_param(build_choice_codec(CLICK_ACTIONS), "attack", is_minor=True)
    inspected: int | None = declare_param(
        build_optional_codec(NODE_CODEC), None, resets_with=["network"], is_minor=True
    )
    tab: str = declare_param(build_choice_codec(TABS), "inspect", is_minor=True)
    present: bool = declare_param(BOOLEAN_CODEC, False)

    @property
    def constraints(self) -> Constraints:
        return Constraints(self.target, self.mode)

    def with_changes(self, **changes: Any) -> Self:
        """Return a copy with `changes`, as the base class does.

        If one of `ATTACK_FIELDS` changes, the new attack continues from the last manual flip, or
        from no flips if the new mode forbids any of those kept.
        """
        new = super().with_changes(**changes)
        is_same_attack = all(getattr(new, name) == getattr(self, name) for name in ATTACK_FIELDS)
        if "flips" in changes or is_same_attack:
            return new
        flips = new.flips if new.turn else truncate_after_last_manual_flip(new.flips)
        constraints = new.constraints
        if constraints != self.constraints and not all(map(constraints.allows, flips)):
            flips = ()
        return replace(new, flips=flips)

    def get_trace_job(self) -> Job[Trace]:
        """Return the job that computes the trace. Settings that affect only the view share it."""
        if self.attacked:
            return Job(_compute_diff_trace, self.network, self.attacked, self.target, self.seed)
        budget = max(len(self.flips), 0 if self.turn else self.budget)
        attack_values: dict[str, Any] = {
            name: getattr(self, name) for name in (*ATTACK_FIELDS, "model_seed", "stand_in")
        }
        attack_settings = replace(
            AttackSettings(self.network, self.target, **attack_values),
            budget=budget,
            flips=self.flips,
        )
        return Job(
            _compute_trace,
            attack_settings,
            serialize_perturbations(self.flips),
            self._resolve_queried_victim(),
        )

    def _resolve_queried_victim(self) -> Victim | None:
        """Return the victim that the attack queries, or None. Manual mode uses the surrogate."""
        if not TARGETED_ATTACKS[self.method].queries_victim or self.turn:
            return None
        return resolve_victim(self.embedding, defence=self.defence, seed=self.model_seed)

    def build_scene(self, trace: Trace) -> Scene:
        victim_options = {
            name: getattr(self, name) for name in ("task", "preset", "dim", "setting")
        }
        return Scene(trace, self.embedding, self.map, self.defence, **victim_options)

    def list_racers(self) -> list[AttackSettings]:
        """Return these settings and, in a race, those of `rival`, which has no initial flips."""
        if self.rival is None:
            return [self]
        rival = parse_attack(self.rival)
        return [
            self,
            replace(
                self,
                method=rival.spec.name,
                mode=rival.mode,
                flips=(),
                stand_in=False,
                attacked=None,
            ),
        ]


def truncate_after_last_manual_flip(flips: tuple[Perturbation, ...]) -> tuple[Perturbation, ...]:
    """Return `flips` up to and including the last manual one, or () if none is manual."""
    manual_indices = [index for index, flip in enumerate(flips) if flip.by == MANUAL_AUTHOR]
    return flips[: manual_indices[-1] + 1] if manual_indices else ()


def _compute_diff_trace(clean: Network, attacked: Network, target: int, seed: int) -> Trace:
    trace = diff(clean, attacked, clean.names[target])
    if trace.source is not clean:
        raise InputError(
            "The attacked network is of the largest component. Pair the two on the Data page."
        )
    return replace(trace, seed=seed)


def _compute_trace(
    settings: AttackSettings, serialized_flips: str, queried_victim: Victim | None
) -> Trace:
    """Run the attack in `settings`.

    `serialized_flips` only extends the job's cache key with each flip's author, which the equality
    of flips ignores but the trace records.
    """
    surrogate = get_surrogate(settings.network, settings.model_seed)
    spec = TARGETED_ATTACKS[settings.method]
    skips_degree_test = not settings.degree_test and "degree_test" in spec.options
    query_model = queried_victim.get_query_model(settings.network) if queried_victim else None
    state = AttackState(
        settings.network,
        settings.constraints,
        surrogate,
        query_model,
        budget=settings.budget,
        seed=settings.seed,
        start=settings.flips,
    )
    options = {"degree_test": False} if skips_degree_test else {}
    trace = run_targeted_attack(state, spec, options)
    if settings.stand_in and not queried_victim:
        return replace(trace, model=None, model_record=ModelRecord(None, ()))
    return trace
