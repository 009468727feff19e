"""Downloading the built-in networks that the package does not ship."""

import logging
from dataclasses import dataclass
from pathlib import Path

from ..core.errors import InputError
from ..runtime.paths import get_cache_directory

HOST = "https://raw.githubusercontent.com"
TIMEOUT_SECONDS = 10


@dataclass(frozen=True)
class Download:
    """A file at a fixed commit of a GitHub repository, with its checksum."""

    repository: str
    commit: str
    path: str
    sha256: str

    @property
    def url(self) -> str:
        return f"{HOST}/{self.repository}/{self.commit}/{self.path}"

    @property
    def local_path(self) -> Path:
        return get_cache_directory() / Path(self.path).name

    def fetch_file(self) -> Path:
        """Return `local_path`, after downloading the file unless it exists and has `sha256`."""
        import pooch

        pooch.get_logger().setLevel(logging.WARNING)
        downloader = pooch.HTTPDownloader(timeout=TIMEOUT_SECONDS)
        name = self.local_path.name
        directory = self.local_path.parent
        try:
            return Path(
                pooch.retrieve(self.url, self.sha256, name, directory, downloader=downloader)
            )
        except (OSError, ValueError) as error:
            cause = "it failed" if isinstance(error, OSError) else "its checksum is wrong"
            raise InputError(
                f"The download of {name} cannot be used: {cause}. "
                f"Save {self.url} as {self.local_path} and try again."
            ) from error
