from types import SimpleNamespace
from typing import Any

from _trainlint import inert, unknown, version
from packaging.version import parse

parse_version = parse
parse_requirements = require = inert()


def get_distribution(name: str) -> Any:
    installed = version(name)
    return SimpleNamespace(version=installed, parsed_version=parse(installed)) if installed else unknown()
