"""The settings of the Compare page. The field names are its URL parameters."""

from ...core.errors import MAX_SEED
from ...core.network import Network
from ...evaluation.targets import TARGET_KINDS
from ...experiments.arguments import build_experiment
from ...experiments.attack_variants import PAPER_ATTACKS, AttackVariant, list_attack_names
from ...experiments.experiment import Experiment
from ...experiments.trial import Outcome
from ...models.defences import DEFENCES
from ...models.embeddings import PRESETS
from ...models.victim_specs import POISONING, SETTINGS, TASKS, VICTIMS
from ...runtime.jobs import Job
from ...scenes.manual_attack import MAX_MANUAL_FLIPS
from ..attack.settings import AttackSettings, list_available_victims
from ..networks import declare_network_param
from ..params import (
    BOOLEAN_CODEC,
    ParsedSettings,
    build_choice_codec,
    build_integer_codec,
    build_optional_codec,
    build_tuple_codec,
)
from ..settings import Settings, declare_param

COMMUNITY_NETWORKS = ("dolphins", "polbooks")  # the FGA paper attacks their communities
TABS = {
    "table": "Table",
    "margins": "Margins",
    "targets": "Each target",
    "time": "Running time",
    "defences": "Defences",
}


def list_compatible_victims(parsed: ParsedSettings) -> list[str]:
    """Return the names of the available victims that support `parsed.task` and `parsed.setting`."""
    specs = {name: VICTIMS[name] for name in list_available_victims(parsed)}
    return [
        name
        for name, spec in specs.items()
        if parsed.task in spec.tasks and parsed.setting in spec.settings
    ]


def list_compatible_settings(parsed: ParsedSettings) -> list[str]:
    """Return the valid values of `setting` (poisoning, evasion) for `parsed.task`."""
    return [POISONING] if parsed.task == "community" else list(SETTINGS)


def _get_default_task(parsed: ParsedSettings) -> str:
    return "community" if parsed.network.builtin in COMMUNITY_NETWORKS else "classification"


class CompareSettings(Settings, page="compare"):
    network: Network = declare_network_param("dolphins")
    task: str = declare_param(build_choice_codec(TASKS), _get_default_task)
    setting: str = declare_param(build_choice_codec(list_compatible_settings), POISONING)
    attacks: tuple[str, ...] = declare_param(
        build_tuple_codec(build_choice_codec(lambda _: list_attack_names())), PAPER_ATTACKS
    )
    victims: tuple[str, ...] = declare_param(
        build_tuple_codec(build_choice_codec(list_compatible_victims)),
        lambda parsed: (list_compatible_victims(parsed)[0],),
    )
    targets: str = declare_param(build_choice_codec(TARGET_KINDS), "uniform")
    count: int = declare_param(build_integer_codec(1, 1000), 8)
    budget: int = declare_param(build_integer_codec(1, MAX_MANUAL_FLIPS), 20)
    preset: str = declare_param(build_choice_codec(PRESETS), "fast")
    defence: str | None = declare_param(build_optional_codec(build_choice_codec(DEFENCES)), None)
    seed: int = declare_param(build_integer_codec(0, MAX_SEED), 0)
    bands: bool = declare_param(BOOLEAN_CODEC, False, is_minor=True)
    tab: str = declare_param(build_choice_codec(TABS), "table", is_minor=True)

    @property
    def paper_experiment(self) -> str:
        """The name of the matching experiment in the paper's results, or "" if there is none."""
        if self.task == "classification":
            return self.targets
        return "community" if self.targets == "uniform" else ""

    def get_experiment_job(self) -> Job[Experiment]:
        """Return the job that builds the experiment. Its cache key ignores `bands` and `tab`."""
        return Job(_build_experiment, self.with_changes(bands=False, tab="table"))


def _build_experiment(settings: CompareSettings) -> Experiment:
    return build_experiment(
        network=settings.network,
        attacks=settings.attacks,
        victims=settings.victims,
        targets=settings.targets,
        count=settings.count,
        seed=settings.seed,
        budget=settings.budget,
        task=settings.task,
        preset=settings.preset,
        defence=settings.defence,
        setting=settings.setting,
    )


def build_attack_settings(experiment: Experiment, outcome: Outcome) -> AttackSettings:
    """Return the Attack page's settings for the trial of `outcome`, at the step that decided it."""
    attack, victim, target = outcome.trial
    assert isinstance(attack, AttackVariant)  # the control has no page
    return AttackSettings(
        experiment.network,
        target,
        attack.spec.name,
        attack.mode,
        budget=experiment.budget,
        seed=experiment.seed,
        defence=experiment.defence_name,
        embedding=victim.name,
        task=experiment.task,
        preset=experiment.preset,
        dim=TASKS[experiment.task],
        setting=experiment.setting,
        step=outcome.step or experiment.budget,
    )
