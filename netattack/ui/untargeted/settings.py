"""The settings of the Whole network page. The field names are its URL parameters."""

from ...attack_specs.untargeted import GLOBAL_ATTACKS
from ...attacks.global_attack import resolve_flip_count, validate_network_size
from ...core.errors import MAX_LINKS, MAX_SEED, InputError
from ...core.network import Network
from ...evaluation.accuracy_curve import DEFAULT_RETRAINING_COUNT
from ...models.victim_specs import GCN_SPEC, POISONING, SETTINGS
from ...models.victims import Victim
from ...scenes.global_attack_run import GlobalAttackRun
from ...traces.difference import DIFF_METHOD
from ...traces.trace import Trace
from ..networks import declare_attacked_param, declare_network_param
from ..params import (
    ParsedSettings,
    build_choice_codec,
    build_integer_codec,
    build_optional_codec,
    build_tuple_codec,
)
from ..settings import Settings, declare_param

MAX_PAGE_NODES = 20_000
MAX_PAGE_LINKS = 200_000
MAX_SINGLE_JOB_NODES = 5000  # for an attack that is one job, which Cancel cannot interrupt


def list_charted_attacks(parsed: ParsedSettings) -> list[str | None]:
    """Return the valid values of `shown`: the attacks on the chart, or [None] if there are none."""
    uploaded_attacks = [DIFF_METHOD] if parsed.attacked is not None else []
    return [*uploaded_attacks, *parsed.attacks] or [None]


class GlobalAttackSettings(Settings, page="network"):
    network: Network = declare_network_param("dolphins")
    attacked: Network | None = declare_attacked_param()
    attacks: tuple[str, ...] = declare_param(
        build_tuple_codec(build_choice_codec(GLOBAL_ATTACKS)), ("meta", "dice", "random")
    )
    percent: int = declare_param(build_integer_codec(1, 25), 10)
    setting: str = declare_param(build_choice_codec(SETTINGS), POISONING)
    retrainings: int = declare_param(build_integer_codec(1, 10), DEFAULT_RETRAINING_COUNT)
    seed: int = declare_param(build_integer_codec(0, MAX_SEED), 0)

    shown: str | None = declare_param(
        build_choice_codec(list_charted_attacks),
        lambda parsed: list_charted_attacks(parsed)[0],
        resets_with=["attacked"],
        is_minor=True,
    )
    # None means the last step.
    step: int | None = declare_param(
        build_optional_codec(build_integer_codec(0, MAX_LINKS)),
        None,
        resets_with=["network", "attacked", "percent"],
        is_minor=True,
    )

    @property
    def victim(self) -> Victim:
        return Victim(GCN_SPEC, seed=self.seed, setting=self.setting)

    def validate_network_size(self) -> None:
        """Raise `InputError` if `network` is too large for this page or for one of `attacks`."""
        network = self.network
        command_hint = "The command netattack attack-network takes larger ones."
        if network.n_nodes > MAX_PAGE_NODES or network.n_links > MAX_PAGE_LINKS:
            raise InputError(
                f"{network.title} is too large for this page, which takes up to {MAX_PAGE_NODES:,} "
                f"nodes and {MAX_PAGE_LINKS:,} links. {command_hint}"
            )
        for method in self.attacks:
            spec = GLOBAL_ATTACKS[method]
            validate_network_size(network, spec, self.seed)
            if not spec.is_ordered and network.n_nodes > MAX_SINGLE_JOB_NODES:
                raise InputError(
                    f"On this page {spec.title} takes networks of up to "
                    f"{MAX_SINGLE_JOB_NODES:,} nodes. {command_hint}"
                )

    def build_runs(self, diff_trace: Trace | None) -> dict[str, GlobalAttackRun]:
        """Return a run for `diff_trace`, if any, and for each of `attacks`, keyed by method name.

        `diff_trace` is the difference between `network` and `attacked`. If it covers only the
        largest component, every run does.
        """
        clean = diff_trace.network if diff_trace else self.network
        budget = max(1, resolve_flip_count(clean, self.percent / 100))
        runs = {}
        if diff_trace:
            runs[DIFF_METHOD] = GlobalAttackRun(clean, diff_trace, len(diff_trace.flips), self.seed)
        for name in self.attacks:
            runs[name] = GlobalAttackRun(clean, GLOBAL_ATTACKS[name], budget, self.seed)
        return runs
