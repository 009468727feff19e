"""The built-in challenges, easiest first. A test verifies each explanation on its challenge."""

from dataclasses import replace
from typing import NamedTuple

from .challenge import Challenge


class Exercise(NamedTuple):
    title: str
    challenge: Challenge
    hint: str  # shown from the start
    explanation: str  # shown once it is solved


COURSE = (
    Exercise(
        "A first flip",
        Challenge("dolphins", "Zig"),
        "The GCN judges a node by the company that it keeps.",
        "A GCN averages each node with its neighbours. Zig has just one, so a single link to "
        "almost any dolphin of the other group outweighs it.",
    ),
    Exercise(
        "Choose your friends",
        Challenge("karate", "17"),
        "Not every member of the other side pulls equally hard. Look at the rings.",
        "The GCN learnt the classes from the ringed nodes, so the pull is strongest around them. "
        "Links to the two ringed members of Officer fool it, and links to that side's two "
        "best-connected members do not.",
    ),
    Exercise(
        "Less is more",
        Challenge("dolphins", "PL"),
        "A flip need not add anything.",
        "No single new link fools the GCN, but one cut does: that of PL's link to a ringed "
        "dolphin, whose group the GCN was told.",
    ),
    Exercise(
        "A third way",
        Challenge("polbooks", "Charlie Wilson's War"),
        "Any wrong answer counts.",
        "The nearest wrong class need not be the opposite camp. No link to a Liberal book does "
        "it, and every shortest attack makes the GCN say Neutral.",
    ),
    Exercise(
        "Hands off",
        Challenge("dolphins", "Zig", mode="indirect"),
        "Whom does Zig listen to?",
        "A GCN of two layers looks two links away. Every attack of one flip gives Zig's only "
        "neighbour a friend in the other group, and never touches Zig.",
    ),
    Exercise(
        "Beat the gradient",
        Challenge("dolphins", "DN63"),
        "FGA begins by joining DN63 to Whitetip, and it can be beaten.",
        "A gradient measures a tiny change, and a flip is a large one. FGA's first flip belongs "
        "to no shortest attack.",
    ),
    Exercise(
        "Past the guard",
        Challenge("karate", "15", defence="jaccard"),
        "The defence drops a link if its two ends have no neighbour in common.",
        "An attacker who knows the defence can satisfy it. FGA's first link is dropped at once, "
        "but links to two members who know each other vouch for one another, and two are enough.",
    ),
    Exercise(
        "Topple a hub",
        Challenge("karate", "34"),
        "Member 34 has 17 links, more than anyone. Must you cut them?",
        "Many links are no guarantee. Four new links fool the GCN about member 34 with none of "
        "its 17 cut, while member 1, with 16 links, takes more than ten flips.",
    ),
)
EXERCISE_TITLES = [
    f"{number} · {exercise.title}" for number, exercise in enumerate(COURSE, start=1)
]


def get_course_index(challenge: Challenge) -> int | None:
    """Return the index of `challenge` in `COURSE`, ignoring `hints`, or None if it is not there."""
    challenges = [exercise.challenge for exercise in COURSE]
    without_hints = replace(challenge, hints=False)
    return challenges.index(without_hints) if without_hints in challenges else None


def format_challenge_title(challenge: Challenge) -> str:
    """Return the numbered title of a built-in challenge, or the description of any other."""
    index = get_course_index(challenge)
    if index is None:
        return challenge.description
    title = EXERCISE_TITLES[index]
    return f"{title}, with hints" if challenge.hints else title
