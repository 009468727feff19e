"""Install gensim for the Python that runs this file.

gensim 4.4.0 has no wheel for Python 3.14 or later, and the C files in its source release do not
compile there. Without them, its own set-up has Cython write new ones. That takes a C++ compiler.
"""

import subprocess
import sys
import tarfile
from pathlib import Path
from tempfile import TemporaryDirectory

PIP = sys.executable, "-m", "pip", "--quiet"
# The release lacks the Cython source of its edit distance, which Word2Vec does not use.
LINES_TO_REMOVE = {"setup.py": "fastss", "gensim/similarities/__init__.py": ".levenshtein"}


def try_install_wheel() -> bool:
    install = *PIP, "install", "--only-binary", "gensim", "gensim>=4.4"
    return subprocess.run(install, capture_output=True).returncode == 0


def download_patched_source(directory: Path) -> Path:
    download = (
        "download",
        "--no-deps",
        "--no-binary",
        "gensim",
        "--dest",
        directory,
        "gensim==4.4.0",
    )
    subprocess.run([*PIP, *download], check=True)
    with tarfile.open(directory / "gensim-4.4.0.tar.gz") as archive:
        archive.extractall(directory)
    source = directory / "gensim-4.4.0"
    for generated in [*source.rglob("*.c"), *source.rglob("*.cpp")]:
        generated.unlink()
    for name, marker in LINES_TO_REMOVE.items():
        lines = (source / name).read_text(encoding="utf-8").splitlines(keepends=True)
        (source / name).write_text("".join(line for line in lines if marker not in line), "utf-8")
    return source


if __name__ == "__main__" and not try_install_wheel():
    print("Building gensim from its source, which takes a minute or two...", flush=True)
    with TemporaryDirectory() as name:
        sys.exit(subprocess.run([*PIP, "install", download_patched_source(Path(name))]).returncode)
