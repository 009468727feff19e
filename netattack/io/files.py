"""A user's file as bytes in memory, and its unpacking within size limits. Nothing goes to disk."""

import bz2
import gzip
import lzma
import os
import re
import tarfile
import zipfile
import zlib
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from functools import cached_property
from io import BytesIO, TextIOWrapper
from pathlib import Path, PurePosixPath
from typing import Any

from ..core.errors import InputError

MAX_FILE_BYTES = 2000 * 2**20  # Arrow's offsets have 32 bits
MAX_UNPACKED_BYTES = 200 * 2**20  # or the file's own size, if that is more
MAX_ARCHIVE_MEMBERS = 1000
WORKBOOK_SUFFIXES = (".xlsx", ".xlsm", ".xlsb", ".xls", ".ods")

# Each key is a regular expression for the first bytes of a compressed file.
COMPRESSION_MODULES: dict[bytes, Any] = {rb"\x1f\x8b": gzip, rb"BZh\d1AY": bz2, rb"\xfd7zXZ": lzma}
IGNORED_MEMBER_PATTERN = re.compile(
    r"(^|/)(__MACOSX/|\.[^/]+$|readme|licen[cs]e|meta\.|ent\.)", re.IGNORECASE
)


class FileError(InputError):
    """An `InputError` whose message already names its file."""


@dataclass(frozen=True, repr=False)
class InputFile:
    """The name and content of a file on disk, an upload, an archive member or a worksheet."""

    name: str
    data: bytes
    encoding: str | None = None  # of its text; None is UTF-8

    @classmethod
    def from_path(cls, path: Path) -> InputFile:
        """Read `path`, up to one byte more than `MAX_FILE_BYTES`, which `unpack_file` rejects."""
        try:
            with path.expanduser().open("rb") as stream:
                size = os.fstat(stream.fileno()).st_size or MAX_FILE_BYTES  # a pipe has no size
                return cls(path.name, stream.read(min(size, MAX_FILE_BYTES) + 1))
        except (OSError, ValueError, RuntimeError) as error:
            raise InputError(f"Cannot read {path}: {getattr(error, 'strerror', error)}.") from error

    @property
    def suffix(self) -> str:
        """The last suffix of `name` in lower case, such as ".csv"."""
        return PurePosixPath(self.name).suffix.lower()

    @cached_property
    def text(self) -> str:
        """`data` decoded, with every kind of line ending as \\n."""
        cause = f"this is not {self.encoding or 'UTF-8'} text"
        hint = 'Save it again as UTF-8 (in Excel, "CSV UTF-8"), or give its encoding.'
        try:
            text = self.iterate_lines().read()
        except UnicodeDecodeError as error:
            line_number = len(error.object[: error.start + 1].splitlines())
            raise self.make_error(f"{cause}. {hint}", line_number) from error
        if "\0" in text:
            line_number = find_line_number(text, text.index("\0"))
            raise self.make_error(f"{cause}: it has a zero byte. {hint}", line_number)
        return text

    def iterate_lines(self) -> TextIOWrapper:
        """Return a stream that decodes the lines of `text` one at a time."""
        return TextIOWrapper(BytesIO(self.data), encoding=self.encoding or "utf-8-sig")

    def make_error(self, cause: str, line_number: int | None = None) -> FileError:
        """Return an error whose one-line message is this file's name, `line_number` and `cause`."""
        location = self.name if line_number is None else f"{self.name}, line {line_number}"
        return FileError(" ".join(f"{location}: {cause}".splitlines()))

    def check_limit(self, count: int, limit: int, unit: str) -> None:
        """Raise `FileError` if `count` exceeds `limit`. `unit` is a plural, such as "nodes"."""
        if count > limit:
            raise self.make_error(f"it has {count:,} {unit}; the limit is {limit:,}.")

    @property
    def max_unpacked_bytes(self) -> int:
        return max(MAX_UNPACKED_BYTES, len(self.data))

    def check_unpacked_size(self, byte_count: int) -> None:
        """Raise `FileError` if `byte_count` exceeds `max_unpacked_bytes`."""
        if byte_count > self.max_unpacked_bytes:
            cause = f"it is larger than the limit of {MAX_UNPACKED_BYTES >> 20} MB once unpacked."
            raise self.make_error(f"{cause} Unpack it first, or save it without compression.")

    def check_element_density(self, *opening_tokens: bytes) -> None:
        """Raise `FileError` if `opening_tokens` are so frequent that most elements must be empty.

        Parsing an empty element costs far more time and memory than its few bytes suggest.
        """
        element_count = sum(map(self.data.count, opening_tokens))
        if element_count > max(100_000, len(self.data) // 8):
            raise self.make_error(f"its {element_count:,} elements are nearly all empty.")

    @contextmanager
    def wrap_errors(self, format_title: str) -> Iterator[None]:
        """Convert any exception in the block to a `FileError` that names this file.

        Third-party parsers raise exceptions of every type on corrupt input. For those, the message
        says that the file cannot be read as `format_title`.
        """
        try:
            yield
        except FileError:
            raise
        except InputError as error:
            raise self.make_error(str(error)) from error
        except (zipfile.BadZipFile, tarfile.ReadError, EOFError, zlib.error) as error:
            cause = f"it cannot be read as {format_title}. Damaged or incomplete: get a new copy."
            raise self.make_error(cause) from error
        except Exception as error:
            cause = str(error)[:200].rstrip(".") or type(error).__name__
            raise self.make_error(f"it cannot be read as {format_title} ({cause}).") from error


def find_line_number(text: str, offset: int) -> int:
    """Return the number, from 1, of the line that contains `text[offset]`."""
    return text.count("\n", 0, offset) + 1


def unpack_file(file: InputFile) -> list[InputFile]:
    """Return the decompressed members of the archive `file`, or else `file` itself, decompressed.

    Workbooks and .npz files are zip files, but are returned whole.
    """
    if len(file.data) > MAX_FILE_BYTES:
        raise file.make_error(f"it is larger than the limit of {MAX_FILE_BYTES >> 20:,} MB.")
    with file.wrap_errors("a workbook" if file.suffix in WORKBOOK_SUFFIXES else "an archive"):
        file = _decompress_file(file)
        if is_workbook(file):
            return [file]
        if file.data[257:263] in (b"ustar\0", b"ustar "):
            contents = _read_tar_members(file)
        elif file.data.startswith((b"PK\3\4", b"PK\5\6")) and file.suffix != ".npz":
            contents = read_zip_members(file)
        else:
            contents = {file.name: file.data}
    if "[Content_Types].xml" in contents or "mimetype" in contents:
        raise file.make_error('this is an office document. Give its table as .xlsx or "CSV UTF-8".')
    if contents and all(name.endswith(".npy") for name in contents):
        return [file]  # an .npz file with another suffix
    members: list[InputFile] = []
    for name, data in contents.items():
        if len(contents) == 1 or not IGNORED_MEMBER_PATTERN.search(name):
            with file.wrap_errors("an archive"):
                members.append(_decompress_file(InputFile(PurePosixPath(name).name, data)))
            file.check_unpacked_size(sum(len(member.data) for member in members))
    if not any(member.data and not member.data.isspace() for member in members):
        raise file.make_error("it is empty.")
    return members


def is_workbook(file: InputFile) -> bool:
    """Return whether the content of `file` is an OpenDocument or Excel workbook."""
    if file.data.startswith(b"PK\3\4"):
        with zipfile.ZipFile(BytesIO(file.data)) as archive:
            names = set(archive.namelist())
        is_open_document = {"mimetype", "content.xml"} <= names
        return is_open_document or "xl/workbook.xml" in names or "xl/workbook.bin" in names
    return file.data.startswith(b"\xd0\xcf\x11\xe0")  # .xls, or any workbook with a password


def read_zip_members(file: InputFile) -> dict[str, bytes]:
    """Return the content of each member by its path, after checking their count and total size."""
    with zipfile.ZipFile(BytesIO(file.data)) as archive:
        entries = [entry for entry in archive.infolist() if not entry.is_dir()]
        file.check_limit(len(entries), MAX_ARCHIVE_MEMBERS, "files")
        file.check_unpacked_size(sum(entry.file_size for entry in entries))
        if any(entry.flag_bits & 1 for entry in entries):
            raise file.make_error("it has a password. Unpack it first.")
        # zipfile bounds its output only for these two methods, and only when given a size.
        if {entry.compress_type for entry in entries} - {zipfile.ZIP_STORED, zipfile.ZIP_DEFLATED}:
            raise file.make_error("it uses a rare kind of zip compression. Unpack it first.")
        return {entry.filename: archive.open(entry).read(entry.file_size + 1) for entry in entries}


def _read_tar_members(file: InputFile) -> dict[str, bytes]:
    with tarfile.open(fileobj=BytesIO(file.data), mode="r:") as archive:
        entries = [entry for entry in archive if entry.isfile()]
        file.check_limit(len(entries), MAX_ARCHIVE_MEMBERS, "files")
        file.check_unpacked_size(sum(entry.size for entry in entries))
        return {
            entry.name: stream.read() for entry in entries if (stream := archive.extractfile(entry))
        }


def _decompress_file(file: InputFile) -> InputFile:
    """Return `file` without one layer of gzip, bzip2 or xz, if it has one."""
    for signature, module in COMPRESSION_MODULES.items():
        if re.match(signature, file.data):
            data = module.open(BytesIO(file.data)).read(file.max_unpacked_bytes + 1)
            file.check_unpacked_size(len(data))
            return InputFile(re.sub(r"(?i)\.(gz|bz2|xz)$", "", file.name), data)
    return file
