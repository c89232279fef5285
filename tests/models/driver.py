"""Prints the result of each case of one file. It runs under CPython and under trainlint's interpreter."""

# It must run any case and show any exception, with no more of the standard library than `open`.
# ruff: noqa: BLE001, PTH123, S102

import sys


def describe(value, depth=0):
    # An unknown value may be a list of unknown values, without end.
    if depth > 6:
        return "..."
    if hasattr(value, "shape") and hasattr(value, "dtype") and len(value.shape) > 0:
        return f"{type(value).__name__}{tuple(value.shape)} {value.dtype}"
    if type(value).__name__ in ("Tensor", "Parameter"):
        return f"Tensor() {value.dtype}"
    if isinstance(value, float):
        return f"{value:.6g}"
    if isinstance(value, (list, tuple)):
        items = ", ".join([describe(item, depth + 1) for item in value])
        return f"[{items}]" if isinstance(value, list) else f"({items})"
    if isinstance(value, dict):
        return "{" + ", ".join([f"{key!r}: {describe(item, depth + 1)}" for key, item in value.items()]) + "}"
    return repr(value)


def result(case, names):
    statements, _, expression = case.rpartition("; ")
    try:
        exec(statements, names)
        return describe(eval(expression, names))
    except SystemExit as error:
        return f"SystemExit: {error.code}"
    except Exception as error:
        return f"{type(error).__name__}: {error}".split("\n")[0]


def show(lines):
    """By halves, since the interpreter would cut short a loop whose cases train."""
    if len(lines) == 1:
        print("=>", result(lines[0], dict(shared)))
    elif lines:
        show(lines[: len(lines) // 2])
        show(lines[len(lines) // 2 :])


with open(sys.argv[1], encoding="utf-8") as file:
    set_up, cases = file.read().split("# ---\n")
shared = {"__name__": "cases"}
exec(set_up, shared)
show([line for line in cases.splitlines() if line and not line.startswith("#")])
