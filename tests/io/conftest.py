"""Fixtures that load a network from file content."""

import pytest

import netattack as na


@pytest.fixture
def write_file(tmp_path):
    """A function that writes text or bytes to a temporary file, and returns its path."""

    def write_file(content, name="links.csv"):
        path = tmp_path / name
        path.write_bytes(content.encode() if isinstance(content, str) else content)
        return path

    return write_file


@pytest.fixture
def load_content(write_file):
    """A function that loads text or bytes as a file, with the text `nodes` as its node table."""

    def load_content(content, name="links.csv", nodes=None, **options):
        path = write_file(content, name)
        return na.load(path, nodes=nodes and write_file(nodes, "nodes.csv"), **options)

    return load_content


@pytest.fixture
def get_load_error(load_content):
    """A function that returns the one-line message of the `InputError` from `load_content`."""

    def get_load_error(*arguments, **options):
        with pytest.raises(na.InputError) as caught:
            load_content(*arguments, **options)
        [message] = str(caught.value).splitlines()
        return message

    return get_load_error
