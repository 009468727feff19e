"""The settings of the Data page."""

from ...core.network import Network
from .. import session_datasets
from ..networks import NETWORK_CODEC, declare_network_param
from ..params import ParamCodec, build_choice_codec, build_optional_codec
from ..settings import Settings, declare_param
from .dataset_spec import PLANTED_CODECS, DatasetSpec

SOURCES = {"upload": "Upload", "type": "Type", "generate": "Generate", "pair": "Check an attack"}


class DataSettings(Settings, page="data"):
    network: Network = declare_network_param("dolphins")
    # Unlike on other pages, `network` does not reset this, so the two can be uploaded in any order.
    attacked: Network | None = declare_param(build_optional_codec(NETWORK_CODEC), None)
    target: str = declare_param(
        ParamCodec(lambda _name, text, _parsed: text), "", resets_with=["attacked"], is_minor=True
    )
    source: str = declare_param(
        build_choice_codec(SOURCES),
        lambda parsed: "pair" if parsed.attacked else "upload",
        is_minor=True,
    )
    # The arguments of the generator.
    n_nodes: int = declare_param(PLANTED_CODECS["n_nodes"], 200, is_minor=True)
    classes: int = declare_param(PLANTED_CODECS["classes"], 4, is_minor=True)
    degree: int = declare_param(PLANTED_CODECS["degree"], 8, is_minor=True)
    mixing: float = declare_param(PLANTED_CODECS["mixing"], 0.1, is_minor=True)
    skew: float = declare_param(PLANTED_CODECS["skew"], 0.0, is_minor=True)
    seed: int = declare_param(PLANTED_CODECS["seed"], 0, is_minor=True)

    @property
    def dataset_spec(self) -> DatasetSpec:
        return session_datasets.resolve_dataset(self.network).spec
