"""`Settings`: dependent fields, the round trip through a URL, and state shared between pages."""

import pytest
from hypothesis import given
from hypothesis import strategies as st

import netattack as na
from netattack.core.network import Network
from netattack.ui.link_privacy.settings import LinkPrivacySettings
from netattack.ui.networks import declare_network_param
from netattack.ui.params import (
    NODE_CODEC,
    build_choice_codec,
    build_integer_codec,
    build_optional_codec,
    build_tuple_codec,
)
from netattack.ui.settings import Settings, declare_param
from tests.ui.app_session import AppSession

MODES = {"fga": ("unlimited", "direct"), "dice": ("direct",), "walk": ("indirect", "direct")}


class ExampleSettings(Settings, page="example"):
    network: Network = declare_network_param("karate")
    target: int = declare_param(
        NODE_CODEC, lambda parsed: int(parsed.network.degrees.argmax()), resets_with=["network"]
    )
    method: str = declare_param(build_choice_codec(MODES), "fga")
    mode: str = declare_param(
        build_choice_codec(lambda parsed: MODES[parsed.method]),
        lambda parsed: MODES[parsed.method][0],
    )
    rivals: tuple[str, ...] = declare_param(build_tuple_codec(build_choice_codec(MODES)), ("dice",))
    defence: str | None = declare_param(build_optional_codec(build_choice_codec(["svd"])), None)
    step: int = declare_param(build_integer_codec(0, 9), 0, resets_with=["target"], is_minor=True)


def test_change_resets_dependent_fields_and_keeps_valid_ones():
    settings = ExampleSettings(target=3, step=5)
    assert settings.with_changes(method="walk") == ExampleSettings(target=3, method="walk", step=5)
    assert settings.with_changes(mode="direct").with_changes(method="walk").mode == "direct"
    assert settings.with_changes(target=3).step == 5
    assert settings.with_changes(target=4, step=2).step == 2
    dolphins = na.load("dolphins")
    assert settings.with_changes(network=dolphins) == ExampleSettings(
        dolphins, dolphins.get_node_index("Grin")
    )
    with pytest.raises(na.InputError, match="mode must be one of direct"):
        settings.with_changes(method="dice", mode="indirect")


def test_fields_are_validated_against_earlier_fields():
    query = {"network": "Dolphins", "target": "Zig", "method": "dice", "mode": "unlimited"}
    settings, errors = ExampleSettings.parse_query(query | {"rivals": "", "step": "-1"})
    assert settings.to_query() == {
        "network": "dolphins",
        "target": "Zig",
        "method": "dice",
        "rivals": "",
    }
    assert errors == [
        "mode must be one of direct; got 'unlimited'.",
        "step must be a whole number from 0 to 9; got '-1'.",
    ]


QUERY_VALUES = st.text("0123456789-._~", max_size=6) | st.sampled_from(
    ["on", "none", "nan", "inf", "1e9", "0.25", "3-5.1-2", "3-3", "9" * 5000, "٣"]
)


@given(
    st.sampled_from(["karate", "own", "dolphins~detected", "planted_50_2_4_0.1_0_7", "planted_1"]),
    st.dictionaries(
        st.sampled_from(list(LinkPrivacySettings.params)), QUERY_VALUES | st.text(), min_size=8
    ),
)
def test_settings_parsed_from_any_query_survive_a_round_trip(network, query):
    settings, _ = LinkPrivacySettings.parse_query(query | {"network": network})
    assert LinkPrivacySettings.parse_query(settings.to_query()) == (settings, [])


def test_stale_url_does_not_revert_a_change():
    session = AppSession("learn", lesson="2")
    session.set_widget("Lesson", 5)
    session.app.query_params = {"lesson": "2"}
    session.wait_until_idle()
    assert session.query == {"lesson": "5"}


def test_selected_network_is_shared_between_pages():
    session = AppSession("links", section="secrets", budget="3")
    session.navigate_to("data")
    assert session.query == {"network": "dolphins"}
    session.set_widget("Network", "Karate club")
    session.navigate_to("links")
    assert session.query == {"network": "karate", "section": "secrets", "budget": "3"}
