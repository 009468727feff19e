"""Formatting of counts, percentages and durations for messages."""


def pluralize(count: int, noun: str) -> str:
    """Return `count` and `noun`, which gets an "s" unless `count` is 1."""
    return f"{count:,} {noun}{'' if count == 1 else 's'}"


def format_percent(fraction: float) -> str:
    """Return `fraction` as a whole percentage, unless it would round to 0%, 50% or 100%.

    Those would suggest certainty, or hide which side of a tie `fraction` is on.

    >>> format_percent(0.26), format_percent(0.502), format_percent(0.999)
    ('26%', '50.2%', '>99%')
    """
    if abs(fraction - 0.5) < 0.005:
        return f"{fraction:.1%}"
    if fraction > 0.995:
        return ">99%"
    if fraction < 0.005:
        return "<1%"
    return f"{fraction:.0%}"


def format_duration(seconds: float) -> str:
    """Return `seconds` as an approximate number of seconds, minutes or hours.

    >>> format_duration(0.2), format_duration(200), format_duration(90_000)
    ('about 1 second', 'about 3 minutes', 'about 25 hours')
    """
    if seconds <= 90:
        unit, unit_seconds = "second", 1
    elif seconds <= 90 * 60:
        unit, unit_seconds = "minute", 60
    else:
        unit, unit_seconds = "hour", 3600
    return f"about {pluralize(max(1, round(seconds / unit_seconds)), unit)}"
