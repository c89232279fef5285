from typing import Any

import _trainlint


class PackageNotFoundError(ModuleNotFoundError):
    pass


def distribution(distribution_name: str) -> Any:
    return _trainlint.inert()


def version(distribution_name: str) -> Any:
    return _trainlint.version(distribution_name) or _trainlint.unknown(str)
