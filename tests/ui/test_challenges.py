"""The Challenges page: solving a challenge, downloading an attempt, and grading attempts."""

import json
from typing import ClassVar
from urllib.parse import parse_qsl, urlencode

import pytest
from hypothesis import strategies as st

from netattack.teaching.challenge import Challenge
from netattack.teaching.course import COURSE, EXERCISE_TITLES
from netattack.teaching.grading import serialize_attempt
from tests.ui.app_session import SEQUENCES, AppSession, PageMachine

FLIP_SELECTBOX_LABEL = "Flip the target's link to"
SINGLE_FLIP_EXERCISE = COURSE[2]  # one flip suffices, which is fewer than FGA needs
INDIRECT_EXERCISE = COURSE[4]


def open_challenge(challenge, **extra_query):
    return AppSession("challenges", **dict(parse_qsl(challenge.query_string)) | extra_query)


class ChallengesMachine(PageMachine):
    page = "challenges"
    other_page = "data"
    initial_query: ClassVar = {"network": "dolphins", "target": "Zig", "flips": "0-60"}
    button_prefixes = "Undo", "Start again", "Next"
    widget_strategies: ClassVar = {"Challenge": st.sampled_from(EXERCISE_TITLES)}


TestChallenges = ChallengesMachine.TestCase
TestChallenges.settings = SEQUENCES


def test_solution_is_hidden_until_solved_and_downloaded_attempt_is_graded():
    session = open_challenge(SINGLE_FLIP_EXERCISE.challenge)
    for name in "Jet", "Quasi":
        assert "SN96" not in session.get_text()
        session.set_widget(FLIP_SELECTBOX_LABEL, name)
    assert "1 over par" in session.get_text()
    assert "SN96" not in session.get_text()
    assert SINGLE_FLIP_EXERCISE.explanation[:30] not in session.get_text()
    session.set_widget(FLIP_SELECTBOX_LABEL, "Jet")  # reverts the flip
    session.click_button("Undo")
    session.set_widget(FLIP_SELECTBOX_LABEL, "SN96")
    assert "That is par, and you beat FGA!" in session.get_text()
    assert SINGLE_FLIP_EXERCISE.explanation[:30] in session.get_text()

    session.set_widget("Your name", "Ann / Lee")
    file = session.get_component_data("download_Download my attempt")
    assert file["name"] == "Ann-Lee-Dolphins-challenge-3.json"
    assert json.loads(file["text"])["flips"] == [["PL", "SN96"]]
    session.set_widget("Section", "mark")
    other_attempt = serialize_attempt(INDIRECT_EXERCISE.challenge, ())
    uploads = [
        (file["name"], file["text"].encode()),
        ("<b>.json", other_attempt),
        ("z.txt", b"\xff"),
    ]
    session.set_widget("Attempts", [(*upload, "text/plain") for upload in uploads])
    assert "3 files: 2 legal, 1 fooled the victim, 1 at par. They answer 2" in session.get_text()
    assert "&lt;b&gt;.json" in session.get_text()
    session.set_widget("The challenges that you set", "1, 3")
    assert "another challenge" in session.get_component_data("download_Marks (CSV)")["text"]
    assert session.get_component_data("download_Marks (CSV)")["name"] == "marks-challenges-1-3.csv"


def test_challenge_keeps_its_flips_while_another_is_selected():
    session = open_challenge(SINGLE_FLIP_EXERCISE.challenge)
    session.set_widget(FLIP_SELECTBOX_LABEL, "Jet")
    session.set_widget("Challenge", EXERCISE_TITLES[0])
    assert "Added" not in session.get_text()
    session.set_widget("Challenge", EXERCISE_TITLES[2])
    assert "Added PL – Jet" in session.get_text()


def test_url_with_default_parameters_parses_to_the_challenge_that_the_page_opens():
    assert (
        Challenge.from_url("/challenges?network=dolphins&target=PL")
        == SINGLE_FLIP_EXERCISE.challenge
    )


def test_constraints_apply_to_flips_from_the_url_and_from_the_selectboxes():
    session = open_challenge(INDIRECT_EXERCISE.challenge, flips="0-60")
    assert "In indirect mode" in session.get_text()
    assert "No minimum (par) is proved" in session.get_text()
    for first, second in ("Zig", "Grin"), ("Ripplefluke", "Whitetip"):
        assert "Added" not in session.get_text()
        session.set_widget("Flip the link from", first)
        session.set_widget("to", second)
    assert "Fooled in 1 flip" in session.get_text()


def test_challenge_url_from_the_attack_page_keeps_target_and_hints():
    teacher_session = AppSession(
        "attack",
        network="karate",
        target="5",
        mode="direct",
        tab="files",
        embedding="gcn",
        map="decision",
        budget="1",
    )
    for has_hints in False, True:
        teacher_session.set_widget("With hints", has_hints)
        [url] = (code.value for code in teacher_session.app.code if "challenges?" in code.value)
        challenge = Challenge.from_url(url)
        assert challenge == Challenge("karate", "5", hints=has_hints)
        assert ("Hint: add 5 – 26" in open_challenge(challenge).get_text()) == has_hints


def test_attack_page_steps_through_shortest_attack_and_claims_no_bound_with_a_defence():
    view_query = {
        "network": "karate",
        "target": "27",
        "embedding": "gcn",
        "map": "decision",
        "budget": "1",
    }
    session = AppSession("attack", tab="shortest", **view_query)
    assert "No single flip of 27&#x27;s links can fool this GCN; these 2 do." in session.get_text()
    session.click_button("Step through these flips")
    session.click_button("Last")
    assert "Step 2 of 2" in session.get_text()
    assert "It picks Mr. Hi instead" in session.get_text()
    defended_text = AppSession("attack", tab="shortest", defence="jaccard", **view_query).get_text()
    assert "behind a defence" in defended_text
    assert "can fool" not in defended_text


@pytest.mark.parametrize("network", ["dolphins~detected", "neural", "polbooks"])
def test_network_selected_on_another_page_does_not_change_the_challenge(network):
    session = AppSession("data", network=network)
    session.navigate_to("challenges")
    assert Challenge.from_url(urlencode(session.query)) == COURSE[0].challenge
    assert "Not fooled yet" in session.get_text()
