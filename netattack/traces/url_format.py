"""Perturbations as the value of a URL parameter, such as `3-17.4-9~fga~0_25`."""

import re
from collections.abc import Sequence
from dataclasses import replace

from ..core.constraints import Constraints
from ..core.editor import NetworkEditor
from ..core.errors import InputError
from ..core.flip import Flip
from ..core.network import Network
from ..core.perturbation import MANUAL_AUTHOR, Perturbation, get_perturbation_type

MAX_AUTHOR_LENGTH = 80
ITEM_PATTERN = re.compile(
    r"(?:(?P<kind>[a-z-]+):)?"  # omitted for a flip
    r"(?P<fields>[^:~]+)"
    # The author and the score are omitted for MANUAL_AUTHOR.
    rf"(?:~(?P<author>(?u:[\w-]){{1,{MAX_AUTHOR_LENGTH}}})"
    r"~(?P<score>-?\d{1,9}(?:_\d+)?(?:e[-+]\d{1,3})?))?",  # _ is the decimal point
    re.ASCII,
)
SYNTAX_ERROR = "flips must be pairs of positions, such as 3-17.4-9."


def serialize_perturbations(perturbations: Sequence[Perturbation]) -> str:
    """Return `perturbations` as URL text. Scores are rounded to 6 significant digits."""
    return ".".join(map(_serialize_item, perturbations))


def parse_perturbations(network: Network, text: str, max_count: int) -> tuple[Perturbation, ...]:
    """Invert `serialize_perturbations`. Raise `InputError` unless the result fits `network`."""
    items = text.split(".") if text else []
    if len(items) > max_count:
        raise InputError(f"There is room for {max_count} flips.")
    editor = NetworkEditor(network.names, network.adjacency, network.features)
    perturbations = []
    for item in items:
        perturbation = _parse_item(item, editor)
        perturbation.apply(editor)
        perturbations.append(perturbation)
    Constraints().check_all(network, perturbations)
    return tuple(perturbations)


def _serialize_item(perturbation: Perturbation) -> str:
    text = perturbation.to_url_text()
    if perturbation.kind != Flip.kind:
        text = f"{perturbation.kind}:{text}"
    if perturbation.by == MANUAL_AUTHOR:
        return text
    author = re.sub(r"[^\w-]", "_", perturbation.by)[:MAX_AUTHOR_LENGTH] or "_"
    score = f"{perturbation.score:.6g}".replace(".", "_")
    return f"{text}~{author}~{score}"


def _parse_item(item: str, editor: NetworkEditor) -> Perturbation:
    match = ITEM_PATTERN.fullmatch(item)
    if match is None:
        raise InputError(SYNTAX_ERROR)
    perturbation_type = get_perturbation_type(match["kind"] or Flip.kind)
    try:
        perturbation = perturbation_type.from_url_text(match["fields"], editor)
    except InputError:
        raise
    except ValueError as error:
        raise InputError(SYNTAX_ERROR) from error
    if match["author"] is None:
        return perturbation
    return replace(perturbation, score=float(match["score"].replace("_", ".")), by=match["author"])
