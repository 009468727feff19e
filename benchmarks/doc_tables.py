"""Writing computed tables into the docs."""

from collections.abc import Iterable, Sequence
from pathlib import Path

DOCS_DIRECTORY = Path(__file__).parents[1] / "docs"


def format_markdown_table(header: Sequence[str], rows: Iterable[Sequence[object]]) -> str:
    lines = [header, ["---"] * len(header), *rows]
    return "\n".join(f"| {' | '.join(map(str, line))} |" for line in lines)


def replace_doc_section(page: str, text: str, section: str = "computed") -> Path:
    """Put `text` between the two `<!-- section -->` markers of the document `page`."""
    path, marker = DOCS_DIRECTORY / page, f"<!-- {section} -->"
    before, _, after = path.read_text(encoding="utf-8").split(marker)
    path.write_text(f"{before}{marker}\n{text}\n{marker}{after}", encoding="utf-8")
    return path
