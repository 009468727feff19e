"""Converting a workbook's sheets to delimited text."""

import json

from .files import MAX_ARCHIVE_MEMBERS, InputFile, is_workbook
from .isolated_parsing import run_parser
from .parser_process import MAX_SHEET_CELLS


def read_sheets(file: InputFile) -> dict[str, InputFile]:
    """Return each non-blank sheet as tab-separated text, by name; {} if `file` is no workbook."""
    with file.wrap_errors("a workbook"):
        if not is_workbook(file):
            return {}
    output = run_parser(
        file,
        "workbook",
        "it cannot be read as a workbook. Damaged or incomplete? Or it has a password, or a sheet "
        f'that spans more than {MAX_SHEET_CELLS:,} cells. Save the sheets as "CSV UTF-8".',
    )
    file.check_unpacked_size(len(output))
    texts = {name: text for name, text in json.loads(output).items() if text.strip()}
    if not texts:
        raise file.make_error("it is empty.")
    file.check_limit(len(texts), MAX_ARCHIVE_MEMBERS, "sheets")
    return {name: InputFile(f"{file.name} ({name})", text.encode()) for name, text in texts.items()}
