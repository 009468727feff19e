"""The Challenges page's settings: the current challenge and the player's flips."""

import streamlit as st

from ...core.constraints import DIRECT, MODES
from ...core.errors import MAX_SEED
from ...core.flip import extract_flips
from ...core.network import Flip, Network
from ...datasets.catalogue import load_builtin
from ...evaluation.targets import select_example_target
from ...models.defences import DEFENCES
from ...models.victim_specs import SUPERVISED_NAMES
from ...scenes.manual_attack import MAX_MANUAL_FLIPS
from ...teaching.challenge import CHALLENGE_NETWORKS, Challenge
from ...teaching.course import COURSE
from ...traces.url_format import parse_perturbations, serialize_perturbations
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

CHALLENGE_FIELDS = "network", "target", "mode", "victim", "defence", "seed", "hints"
TABS = {"play": "Play", "mark": "Mark attempts"}
DEFAULT_CHALLENGE = COURSE[0].challenge
BUILTIN_NETWORK_CODEC: ParamCodec[Network] = ParamCodec(
    lambda *arguments: load_builtin(build_choice_codec(CHALLENGE_NETWORKS).parse(*arguments)),
    lambda network, _: str(network.builtin),
)


def _build_challenge(parsed: ParsedSettings) -> Challenge:
    network = parsed.network
    other_values = (getattr(parsed, name) for name in CHALLENGE_FIELDS[2:])
    return Challenge(network.builtin, network.names[parsed.target], *other_values)


def _parse_flips(_: str, text: str, parsed: ParsedSettings) -> tuple[Flip, ...]:
    flips = extract_flips(parse_perturbations(parsed.network, text, MAX_MANUAL_FLIPS))
    return _build_challenge(parsed).build_flips([flip.pair for flip in flips])


def _get_default_target(parsed: ParsedSettings) -> int:
    if parsed.network is DEFAULT_CHALLENGE.network:
        return DEFAULT_CHALLENGE.target
    return select_example_target(parsed.network)


class ChallengeSettings(Settings, page="challenges"):
    """The settings of the Challenges page. The fields' names are its URL parameters."""

    network: Network = declare_param(
        BUILTIN_NETWORK_CODEC, lambda _: DEFAULT_CHALLENGE.network, is_always_in_url=True
    )
    target: int = declare_param(NODE_CODEC, _get_default_target, is_always_in_url=True)
    mode: str = declare_param(build_choice_codec(MODES), DIRECT, is_always_in_url=True)
    victim: str = declare_param(build_choice_codec(SUPERVISED_NAMES), "gcn", is_always_in_url=True)
    defence: str | None = declare_param(
        build_optional_codec(build_choice_codec(DEFENCES)), None, is_always_in_url=True
    )
    seed: int = declare_param(build_integer_codec(0, MAX_SEED), 0, is_always_in_url=True)
    hints: bool = declare_param(BOOLEAN_CODEC, False, is_always_in_url=True)

    flips: tuple[Flip, ...] = declare_param(
        ParamCodec(_parse_flips, lambda flips, _: serialize_perturbations(flips)),
        (),
        resets_with=CHALLENGE_FIELDS,
    )
    # The first endpoint of the next flip, in a mode that allows indirect flips.
    first_end: int | None = declare_param(
        build_optional_codec(NODE_CODEC),
        None,
        resets_with=[*CHALLENGE_FIELDS, "flips"],
        is_minor=True,
    )
    tab: str = declare_param(build_choice_codec(TABS), "play", is_minor=True)

    @property
    def challenge(self) -> Challenge:
        return _build_challenge(self)

    @classmethod
    def select_challenge(cls, challenge: Challenge) -> None:
        """Switch to `challenge`, and restore the flips that the player last had in it."""
        flips_by_challenge = st.session_state.setdefault("challenge_flips", {})
        flips_by_challenge[cls.get_current().challenge] = cls.get_current().flips
        challenge_values = {name: getattr(challenge, name) for name in CHALLENGE_FIELDS}
        cls.apply_changes(**challenge_values, flips=flips_by_challenge.get(challenge, ()))
