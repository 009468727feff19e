"""Codecs, each of which parses one setting from a URL parameter and serializes it back."""

from collections.abc import Callable, Collection, Mapping
from dataclasses import dataclass, field
from typing import Any

from ..core.errors import InputError, check_choice, check_integer, check_number

ParsedSettings = Any  # an object whose attributes are the fields declared before this one


@dataclass(frozen=True)
class ParamCodec[T]:
    """Converts between a setting's value and the text of its URL parameter.

    `parse(name, text, parsed)` is the inverse of `serialize(value, parsed)`, and raises
    `InputError` for invalid text. `name` is the parameter's name, for error messages.
    """

    parse: Callable[[str, str, ParsedSettings], T]
    serialize: Callable[[T, ParsedSettings], str] = lambda value, _: str(value)
    widget_limits: Mapping[str, Any] = field(default_factory=dict)  # `min_value` and `max_value`


def build_choice_codec[T](
    choices: Collection[T] | Callable[[ParsedSettings], Collection[T]],
) -> ParamCodec[T]:
    """Return a codec for one of `choices`, which may depend on earlier fields. It ignores case."""

    def parse(name: str, text: str, parsed: ParsedSettings) -> T:
        available = choices(parsed) if callable(choices) else choices
        choices_by_text = {str(choice).lower(): choice for choice in available}
        if text.lower() not in choices_by_text:
            check_choice(name, text, list(map(str, available)))
        return choices_by_text[text.lower()]

    return ParamCodec(parse)


def _build_bounded_codec[T](
    convert: Callable[[str], T], check: Callable[..., None], minimum: T, maximum: T
) -> ParamCodec[T]:
    def parse(name: str, text: str, _: ParsedSettings) -> T:
        try:
            check(name, convert(text), minimum, maximum)
        except ValueError:
            check(name, text, minimum, maximum)  # raises too, with `text` in the message
        return convert(text)

    return ParamCodec(parse, widget_limits={"min_value": minimum, "max_value": maximum})


def build_integer_codec(minimum: int, maximum: int) -> ParamCodec[int]:
    return _build_bounded_codec(int, check_integer, minimum, maximum)


def build_float_codec(minimum: float, maximum: float) -> ParamCodec[float]:
    return _build_bounded_codec(float, check_number, minimum, maximum)


def build_optional_codec[T](codec: ParamCodec[T]) -> ParamCodec[T | None]:
    """Return a codec that extends `codec` with None, written as "none"."""
    return ParamCodec(
        lambda name, text, parsed: None if text == "none" else codec.parse(name, text, parsed),
        lambda value, parsed: "none" if value is None else codec.serialize(value, parsed),
        codec.widget_limits,
    )


def build_tuple_codec[T](codec: ParamCodec[T], max_count: int = 100) -> ParamCodec[tuple[T, ...]]:
    """Return a codec for up to `max_count` distinct values, whose texts must not contain "."."""

    def parse(name: str, text: str, parsed: ParsedSettings) -> tuple[T, ...]:
        parts = text.split(".") if text else []
        if len(parts) > max_count:
            raise InputError(
                f"There is room for {max_count} {name}, not {len(parts)}. Remove some first."
            )
        return tuple(dict.fromkeys(codec.parse(name, part, parsed) for part in parts))

    return ParamCodec(
        parse, lambda values, parsed: ".".join(codec.serialize(value, parsed) for value in values)
    )


def _parse_node_pair(name: str, text: str, parsed: ParsedSettings) -> tuple[int, int]:
    """Return the sorted node indices in `text`, such as "3-17"."""
    index_codec = build_integer_codec(0, parsed.network.n_nodes - 1)
    endpoints = {
        index_codec.parse(f"A position in {name}", part, parsed) for part in text.split("-", 1)
    }
    if len(endpoints) != 2:
        raise InputError(f"{name} takes pairs of different positions, such as 3-17; got {text!r}.")
    return min(endpoints), max(endpoints)


BOOLEAN_CODEC: ParamCodec[bool] = ParamCodec(
    lambda *arguments: build_choice_codec(("on", "off")).parse(*arguments) == "on",
    lambda is_on, _: "on" if is_on else "off",
)
# These two need an earlier setting named `network`.
NODE_CODEC: ParamCodec[int] = ParamCodec(
    lambda _, text, parsed: parsed.network.get_node_index(text),
    lambda node, parsed: parsed.network.names[node],
)
NODE_PAIR_CODEC: ParamCodec[tuple[int, int]] = ParamCodec(
    _parse_node_pair, lambda pair, _: f"{pair[0]}-{pair[1]}"
)
