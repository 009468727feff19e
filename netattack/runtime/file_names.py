"""File names that are safe on any system, built from users' titles."""

import unicodedata

MAX_PART_BYTES = 40  # a file system allows 255 for the whole name
MAX_STEM_BYTES = 240
KEPT_CATEGORIES = "LMN"  # Unicode's letters, combining marks and numbers


def build_file_name(suffix: str, *parts: object) -> str:
    """Join the words of `parts` with hyphens, and append `suffix`. A part that is None is skipped.

    >>> build_file_name(".csv", "../Zoë's class", "fga", None, "seed 3")
    'Zoë-s-class-fga-seed-3.csv'
    """
    cleaned = (_clean_text(str(part), MAX_PART_BYTES) for part in parts if part is not None)
    return (_clean_text(" ".join(cleaned), MAX_STEM_BYTES) or "network") + suffix


def _clean_text(text: str, max_bytes: int) -> str:
    spaced = "".join(
        character if unicodedata.category(character)[0] in KEPT_CATEGORIES else " "
        for character in unicodedata.normalize("NFC", text)
    )
    return "-".join(spaced.split()).encode()[:max_bytes].decode(errors="ignore").rstrip("-")
