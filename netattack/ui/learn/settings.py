"""The settings of the Learn page. The field names are its URL parameters."""

from ...teaching import quiz_questions
from ...teaching.lessons import LESSON_BUDGET, WALK_STAGES
from ..params import ParsedSettings, build_choice_codec, build_integer_codec, build_optional_codec
from ..settings import Settings, declare_param

LESSONS = {
    1: ("Embeddings", quiz_questions.GROUPS_QUESTION),
    2: ("The gradient", quiz_questions.NEXT_FLIP_QUESTION),
    3: ("Hubs and modes", quiz_questions.MODES_QUESTION),
    4: ("Another victim", quiz_questions.TRANSFER_QUESTION),
    5: ("Hiding a link", quiz_questions.RANK_QUESTION),
    6: ("Evasion or poisoning", quiz_questions.SETTINGS_QUESTION),
    7: ("Facing a defence", quiz_questions.DEFENCE_QUESTION),
    8: ("A whole network", quiz_questions.ACCURACY_QUESTION),
}
LESSON_TITLES = {number: title for number, (title, _) in LESSONS.items()}
# The targets that each lesson offers: node name -> description.
MODE_TARGETS = {"Whitetip": "at the edge", "Zipfel": "with a few friends", "Grin": "a hub"}
TRANSFER_TARGETS = {
    "Whitetip": "at the edge",
    "SN100": "between the groups",
    "Oscar": "on the border",
}
POISONING_TARGETS = {
    "Zipfel": "with a few friends",
    "SN100": "between the groups",
    "Zig": "at the edge",
}
DEFENCE_TARGETS = {"SN100": "between the groups", "Oscar": "on the border", "Grin": "a hub"}
ATTACK_DESCRIPTIONS = {
    "meta": "follows the gradient through the training",
    "dice": "cuts within the groups and links between them",
    "random": "flips any links",
}


def get_answer_choices(parsed: ParsedSettings) -> dict[str, str]:
    """Return the choices of the question of `parsed.lesson`, keyed by letter."""
    return dict(zip("ABCD", LESSONS[parsed.lesson][1].choices, strict=False))


class LearnSettings(Settings, page="learn"):
    """`guess` is the letter of the student's prediction. Each later field belongs to one lesson."""

    lesson: int = declare_param(build_integer_codec(1, len(LESSONS)), 1, is_always_in_url=True)
    guess: str | None = declare_param(
        build_optional_codec(build_choice_codec(get_answer_choices)),
        None,
        resets_with=["lesson"],
        is_minor=True,
    )
    walk: int = declare_param(build_integer_codec(0, 10**6), 0, is_minor=True)
    stage: int = declare_param(
        build_choice_codec(range(len(WALK_STAGES))), len(WALK_STAGES) - 1, is_minor=True
    )
    flips: int = declare_param(build_integer_codec(0, 5), 0, is_minor=True)
    target: str = declare_param(build_choice_codec(MODE_TARGETS), "Whitetip", is_minor=True)
    retrained: str = declare_param(build_choice_codec(TRANSFER_TARGETS), "Whitetip", is_minor=True)
    deleted: int = declare_param(build_integer_codec(0, LESSON_BUDGET), 0, is_minor=True)
    poisoned: str = declare_param(build_choice_codec(POISONING_TARGETS), "Zipfel", is_minor=True)
    defended: str = declare_param(build_choice_codec(DEFENCE_TARGETS), "SN100", is_minor=True)
    attacker: str = declare_param(build_choice_codec(ATTACK_DESCRIPTIONS), "meta", is_minor=True)
