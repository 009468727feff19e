"""The settings of the Link privacy page. The field names are its URL parameters."""

from ...core.errors import MAX_SEED
from ...core.network import Network
from ...io.writers import WRITERS
from ...link_prediction.deletion_experiment import DeletionExperiment
from ...link_prediction.predictors import PAPER_PREDICTOR_NAMES, PREDICTORS, SIMILARITIES
from ...link_prediction.sweep_jobs import SWEEP_FRACTIONS, Sweep, get_default_repeat_count
from ..networks import declare_network_param
from ..params import (
    BOOLEAN_CODEC,
    NODE_PAIR_CODEC,
    build_choice_codec,
    build_float_codec,
    build_integer_codec,
    build_optional_codec,
    build_tuple_codec,
)
from ..settings import Settings, declare_param

MAX_SECRETS = 12
MAX_BUDGET = 100
MAX_DECOYS = 50
SECTIONS = {"sweep": "Delete by degree", "secrets": "Keep chosen links secret"}
FIGURES = {
    "top": "What fills the top L",
    "which": "Which links go",
    "share": "Against the deleted share",
    "map": "The α × f map",
}
REPORTS = {"ranks": "Every predictor", "cost": "What it costs", "publish": "The network to publish"}
EXTRA_PREDICTORS = tuple(name for name in PREDICTORS if name not in PAPER_PREDICTOR_NAMES)

NodePairs = tuple[tuple[int, int], ...]


class LinkPrivacySettings(Settings, page="links"):
    network: Network = declare_network_param("neural")
    section: str = declare_param(build_choice_codec(SECTIONS), "sweep")

    # The section "sweep".
    fraction: float = declare_param(build_choice_codec(SWEEP_FRACTIONS), 0.3)
    alpha: int = declare_param(build_integer_codec(-20, 20), 1)
    extra: tuple[str, ...] = declare_param(
        build_tuple_codec(build_choice_codec(EXTRA_PREDICTORS)), ()
    )
    index: str = declare_param(
        build_choice_codec(lambda parsed: PAPER_PREDICTOR_NAMES + parsed.extra), "RA"
    )
    exclude_deleted: bool = declare_param(BOOLEAN_CODEC, False)
    repeats: int = declare_param(
        build_integer_codec(1, 200),
        lambda parsed: get_default_repeat_count(parsed.network, parsed.extra),
        resets_with=["network", "extra"],
    )
    test_share: float = declare_param(build_float_codec(0.01, 0.5), 0.1)
    top: int = declare_param(build_integer_codec(0, 10_000_000), 0, resets_with=["network"])
    interval: float = declare_param(build_float_codec(0.001, 1.0), 0.01)
    seed: int = declare_param(build_integer_codec(0, MAX_SEED), 0)
    auc: bool = declare_param(BOOLEAN_CODEC, False)
    figure: str = declare_param(build_choice_codec(FIGURES), "top", is_minor=True)

    # The section "secrets". None means the example secrets in `secrets` and the last step in
    # `step`: both are too slow to compute as defaults.
    secrets: NodePairs | None = declare_param(
        build_optional_codec(build_tuple_codec(NODE_PAIR_CODEC, MAX_SECRETS)),
        None,
        resets_with=["network"],
    )
    budget: int = declare_param(build_integer_codec(1, MAX_BUDGET), 40)
    against: tuple[str, ...] = declare_param(
        build_tuple_codec(build_choice_codec(SIMILARITIES)), tuple(SIMILARITIES)
    )
    decoys: int = declare_param(build_integer_codec(0, MAX_DECOYS), 0)
    report: str = declare_param(build_choice_codec(REPORTS), "ranks", is_minor=True)
    format: str = declare_param(build_choice_codec(WRITERS), "edges", is_minor=True)
    attributes: bool = declare_param(BOOLEAN_CODEC, False, resets_with=["network"], is_minor=True)
    step: int | None = declare_param(
        build_optional_codec(build_integer_codec(0, MAX_BUDGET + MAX_DECOYS)),
        None,
        resets_with=["network", "secrets", "budget", "against", "decoys"],
        is_minor=True,
    )

    @property
    def sweep(self) -> Sweep:
        predictors = tuple(PREDICTORS[name] for name in PAPER_PREDICTOR_NAMES + self.extra)
        experiment = DeletionExperiment(
            self.network,
            test_share=self.test_share,
            top=self.top or None,
            interval=self.interval,
            exclude_deleted=self.exclude_deleted,
            auc=self.auc,
            seed=self.seed,
            predictors=predictors,
        )
        return Sweep(experiment, self.extra)
