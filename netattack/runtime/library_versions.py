"""The versions of the installed libraries that a user's code depends on."""

import re
from collections.abc import Iterable
from functools import cache
from importlib import metadata

_get_distributions_by_package = cache(metadata.packages_distributions)  # it reads every one


def get_library_versions(package_names: Iterable[str]) -> dict[str, str]:
    """Return the version of each distribution behind `package_names`, and of all that it requires.

    A name that is no installed top-level package is ignored.
    """
    distributions = _get_distributions_by_package()
    pending = [name for package in package_names for name in distributions.get(package, ())]
    versions: dict[str, str] = {}
    while pending:
        for distribution in metadata.distributions(name=pending.pop()):
            if distribution.name not in versions:
                versions[distribution.name] = distribution.version
                pending += _list_required_names(distribution)
    return dict(sorted(versions.items()))


def _list_required_names(distribution: metadata.Distribution) -> list[str]:
    """Return the names that `distribution` requires, without those of its extras."""
    return [
        re.split(r"[^\w.-]", requirement, maxsplit=1)[0]
        for requirement in distribution.requires or ()
        if "extra" not in requirement.partition(";")[2]
    ]
