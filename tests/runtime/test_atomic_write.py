"""Tests that a failed write keeps the old file, and that special paths are handled."""

import os
import stat
import subprocess
import sys
import tempfile
from contextlib import contextmanager
from pathlib import Path

import pytest

import netattack as na
from netattack.cli import main
from netattack.runtime.atomic_write import write_file

resource = pytest.importorskip("resource")
NOBODY_UID = 65534


@contextmanager
def limit_file_size(byte_count):
    """Make a write beyond `byte_count` fail part of the way through, as on a full disk."""
    limits = resource.getrlimit(resource.RLIMIT_FSIZE)
    resource.setrlimit(resource.RLIMIT_FSIZE, (byte_count, limits[1]))
    try:
        yield
    finally:
        resource.setrlimit(resource.RLIMIT_FSIZE, limits)


@contextmanager
def drop_root_privileges():
    """Run the block as an unprivileged user, since file permissions do not apply to root."""
    is_root = os.getuid() == 0
    if is_root:
        os.setresuid(NOBODY_UID, NOBODY_UID, 0)
    try:
        yield
    finally:
        if is_root:
            os.setresuid(0, 0, 0)


WRITERS = {
    "a.graphml": lambda path: na.save(na.load("karate"), path),
    "a.json": lambda path: na.attack(na.load("karate"), 0, method="dice").save(path),
    "a.csv": lambda path: main(f"sweep karate --alphas 0 --repeats 1 --out {path}".split()),
    "a.html": lambda path: main(f"attack karate --target 1 --budget 0 --html {path}".split()),
}


@pytest.mark.parametrize("file_name", WRITERS)
def test_a_partial_write_leaves_the_old_file_intact(file_name, tmp_path, capsys):
    file = tmp_path / file_name
    WRITERS[file_name](file)
    byte_count = file.stat().st_size
    file.write_bytes(b"alpha, the old one")
    with pytest.raises((na.InputError, SystemExit)) as error_info, limit_file_size(byte_count // 2):
        WRITERS[file_name](file)
    assert "too large" in f"{error_info.value}{capsys.readouterr().err}"
    assert file.read_bytes() == b"alpha, the old one"
    assert list(tmp_path.iterdir()) == [file]


def test_a_symlink_and_the_file_mode_are_preserved(tmp_path):
    file = tmp_path / "file"
    file.touch(0o600)
    symlink = tmp_path / "link"
    symlink.symlink_to(file)
    write_file(symlink, b"new")
    assert (file.read_bytes(), stat.S_IMODE(file.stat().st_mode)) == (b"new", 0o600)


def test_a_writable_file_in_a_read_only_directory_is_overwritten():
    with tempfile.TemporaryDirectory() as directory:
        file = Path(directory, "file")
        file.touch()
        file.chmod(0o666)
        read_only_file = Path(directory, "locked")
        read_only_file.touch(0o444)
        Path(directory).chmod(0o555)
        with drop_root_privileges():
            for data in b"first", b"a longer one", b"short":
                write_file(file, data)
                assert file.read_bytes() == data
            with pytest.raises(na.InputError, match="too large"), limit_file_size(50):
                write_file(file, bytes(100))
            for unwritable_path in read_only_file, Path(directory, "new"):
                with pytest.raises(na.InputError, match="permission denied"):
                    write_file(unwritable_path, b"new")
        assert file.read_bytes() == b"short"


def test_a_named_pipe_is_written_to_and_not_replaced(tmp_path):
    pipe = tmp_path / "pipe"
    os.mkfifo(pipe)
    with os.fdopen(os.open(pipe, os.O_RDONLY | os.O_NONBLOCK), "rb") as reader:
        write_file(pipe, b"through")
        assert reader.read() == b"through"


def test_standard_output_that_is_redirected_to_a_file_is_appended_to(tmp_path):
    log = tmp_path / "log"
    log.write_text("before ")
    script = (
        "from netattack.runtime.atomic_write import *; write_file('/dev/stdout', b'it '); print(1)"
    )
    with log.open("a") as stream:
        subprocess.run([sys.executable, "-c", script], stdout=stream, check=True)
    assert log.read_text() == "before it 1\n"
