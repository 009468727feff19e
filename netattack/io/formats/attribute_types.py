"""Comparing attribute values by the type that GraphML or GEXF declares for them."""

from collections.abc import Callable
from decimal import Decimal

BOOLEANS = {"true": True, "1": True, "false": False, "0": False}

ValueParser = Callable[[str], object]


def _parse_boolean(text: str) -> bool:
    return BOOLEANS[text.lower()]


# `Decimal` accepts "1.0" and, unlike `float`, distinguishes integers above 2**53.
VALUE_PARSERS: dict[str, ValueParser] = {
    **dict.fromkeys(("byte", "short", "int", "integer", "long"), Decimal),
    **dict.fromkeys(("biginteger", "bigdecimal"), Decimal),
    **dict.fromkeys(("float", "double"), float),
    "boolean": _parse_boolean,
}


def normalize_typed_value(
    text: str, parse_value: ValueParser, spelling_by_value: dict[object, str]
) -> str | None:
    """Return the first spelling of the value of `text`, and record it in `spelling_by_value`.

    A canonical spelling would change node names, and with them the fingerprint in saved attacks.
    NaN and blank text give None. Text that `parse_value` rejects is returned stripped.
    """
    text = text.strip()
    try:
        value = parse_value(text)
        is_nan = value != value
    except ValueError, ArithmeticError, KeyError:
        return text or None
    return None if is_nan else spelling_by_value.setdefault(value, text)
