"""Every public callable documents its parameters, its result and its errors, with an example.

pytest runs the examples, as doctests.
"""

import inspect
import re

import pytest

import netattack as na
from tests.public_api import list_public_callables

CALLABLES = dict(list_public_callables())


def get_section(docstring, title):
    """Return the text under the numpydoc heading `title`, or None if there is no such heading."""
    parts = re.split(r"^(\w[\w ]*)\n-{3,}\n", docstring, flags=re.MULTILINE)
    return dict(zip(parts[1::2], parts[2::2], strict=True)).get(title)


def parse_parameter_names(section):
    """Return the names on the lines of `section` that are not indented."""
    headings = re.findall(r"^[^\s:][^:\n]*", section, flags=re.MULTILINE)
    return {name.strip(" *\\") for heading in headings for name in heading.split(",")}


@pytest.mark.parametrize("name", [name for name in CALLABLES if name != "InputError"])
def test_docstring_has_every_section(name):
    function = CALLABLES[name]
    docstring, signature = inspect.getdoc(function) or "", inspect.signature(function)
    parameters = set(signature.parameters) - {"self"}

    assert parse_parameter_names(get_section(docstring, "Parameters") or "") == parameters
    if parameters:
        assert get_section(docstring, "Raises")
    if not inspect.isclass(function) and signature.return_annotation not in (None, "None"):
        assert get_section(docstring, "Returns")
    assert ">>> " in (get_section(docstring, "Examples") or "")


def test_input_error_has_an_example():
    assert ">>> " in get_section(inspect.getdoc(na.InputError), "Examples")
