"""Regenerates the embedded signatures of PyTorch, torchvision, Pillow, OpenCV and NumPy.

Usage: python scripts/generate_signatures.py, with a Python that has those five installed.

A function that is written in Python tells its own signature. A compiled one is looked up in the stubs that
its library ships, and failing that in the first lines of its docstring.
"""

import ast
import enum
import inspect
import re
from collections.abc import Iterator
from functools import cache
from importlib import import_module
from pathlib import Path
from pkgutil import resolve_name

OUTPUT = Path(__file__).resolve().parents[1] / "analysis/src/frameworks/torch/signatures/generated.txt"

PACKAGES = ("torch", "torchvision", "PIL", "cv2", "numpy")

# The modules and classes whose members are listed.
OWNERS = (
    "PIL.Image",
    "PIL.Image.Image",
    "PIL.ImageDraw.ImageDraw",
    "PIL.ImageOps",
    "cv2",
    "numpy",
    "numpy.ndarray",
    "torch",
    "torch.Tensor",
    "torch.amp",
    "torch.autograd",
    "torch.cpu.amp",
    "torch.cuda.amp",
    "torch.multiprocessing",
    "torch.nn",
    "torch.nn.functional",
    "torch.nn.parallel",
    "torch.nn.utils",
    "torch.nn.utils.rnn",
    "torch.optim",
    "torch.optim.lr_scheduler",
    "torch.utils.data",
    "torchvision.datasets",
    "torchvision.transforms",
    "torchvision.transforms.functional",
    "torchvision.transforms.v2",
    "torchvision.transforms.v2.functional",
)

# Where an owner's compiled members are declared: a file of its package, and a class in that file.
STUBS = {
    "cv2": ("__init__.pyi", None),
    "torch": ("_C/_VariableFunctions.pyi", None),
    "torch.Tensor": ("_C/__init__.pyi", "TensorBase"),
    "torch.nn.functional": ("nn/functional.pyi", None),
}

# A default that is no plain literal.
ELIDED = "..."


def main() -> None:
    versions = ", ".join(f"{package} {import_module(package).__version__}" for package in PACKAGES)
    lines = [line for owner in OWNERS for line in dict.fromkeys(lines_of(owner))]
    header = f"# Written by scripts/generate_signatures.py from {versions}."
    OUTPUT.write_text("\n".join([header, *lines, ""]), encoding="utf-8", newline="\n")
    print(f"{len(lines)} signatures")


def lines_of(path: str) -> Iterator[str]:
    owner = resolve_name(path)
    for name in sorted(dir(owner)):
        member = getattr(owner, name, None)
        if name.startswith("_") or not callable(member) or not is_listed(member):
            continue
        for parameters in overloads(path, name, member):
            is_bound = inspect.isclass(owner) and parameters[:1] == ["self"]
            yield line(f"{path}.{name}", parameters[is_bound:])
        if path == "torch.nn" and (forward := getattr(member, "forward", None)):
            yield line(f"{path}.{name}.forward", from_signature(inspect.signature(forward))[1:])


def is_listed(member: object) -> bool:
    """False for what a module only imports for its own use, and for exceptions and enumerations."""
    home = getattr(member, "__module__", None) or PACKAGES[0]
    is_data = inspect.isclass(member) and issubclass(member, BaseException | enum.Enum)
    return home.partition(".")[0] in (*PACKAGES, "multiprocessing") and not is_data


def line(path: str, parameters: list[str]) -> str:
    return f"{path}({', '.join(parameters)})"


def overloads(owner: str, name: str, member: object) -> list[list[str]]:
    assert callable(member)
    try:
        return [from_signature(inspect.signature(member))]
    except ValueError:
        declared = stubs(owner).get(name) or documented(name, inspect.getdoc(member) or "")
        return [from_syntax(arguments) for arguments in declared]


@cache
def stubs(owner: str) -> dict[str, list[ast.arguments]]:
    if owner not in STUBS:
        return {}
    file, class_name = STUBS[owner]
    package = Path(inspect.getfile(import_module(owner.partition(".")[0]))).parent
    body = ast.parse((package / file).read_text(encoding="utf-8")).body
    if class_name:
        classes = (node for node in body if isinstance(node, ast.ClassDef))
        body = next(node.body for node in classes if node.name.lstrip("_") == class_name)
    found: dict[str, list[ast.arguments]] = {}
    for node in body:
        if isinstance(node, ast.FunctionDef):
            found.setdefault(node.name, []).append(node.args)
    return found


def documented(name: str, doc: str) -> list[ast.arguments]:
    """The signature that opens a docstring, as in `a.astype(dtype, order='K')`, if it is valid Python."""
    opening = re.match(rf"(?:\w+\.)?{name}\((.*?)\)\s*(?:->.*)?$", doc.partition("\n\n")[0], re.DOTALL)
    if not opening:
        return []
    without_optional_tail = re.sub(r"\[,.*\]$", "", opening[1], flags=re.DOTALL)
    try:
        function = ast.parse(f"def f({without_optional_tail}): ...").body[0]
    except SyntaxError:
        return []
    assert isinstance(function, ast.FunctionDef)
    return [function.args]


def from_signature(signature: inspect.Signature) -> list[str]:
    written: list[str] = []
    for parameter in signature.parameters.values():
        if parameter.kind is parameter.KEYWORD_ONLY and not any(it.startswith("*") for it in written):
            written.append("*")
        stars = {"VAR_POSITIONAL": "*", "VAR_KEYWORD": "**"}.get(parameter.kind.name, "")
        default = "" if parameter.default is parameter.empty else f"={literal(parameter.default)}"
        written.append(f"{stars}{parameter.name}{default}")
    return written


def from_syntax(arguments: ast.arguments) -> list[str]:
    positional = arguments.posonlyargs + arguments.args
    defaults = [None] * (len(positional) - len(arguments.defaults)) + arguments.defaults
    written = list(map(declared_parameter, positional, defaults))
    if arguments.vararg or arguments.kwonlyargs:
        written.append(f"*{arguments.vararg.arg if arguments.vararg else ''}")
    written += map(declared_parameter, arguments.kwonlyargs, arguments.kw_defaults)
    if arguments.kwarg:
        written.append(f"**{arguments.kwarg.arg}")
    return written


def declared_parameter(parameter: ast.arg, default: ast.expr | None) -> str:
    if default is None:
        return parameter.arg
    try:
        return f"{parameter.arg}={literal(ast.literal_eval(default))}"
    except ValueError:
        return f"{parameter.arg}={ELIDED}"


def literal(value: object) -> str:
    """The reader splits a signature at commas, so no default may hold one."""
    is_plain = value is None or type(value) in (bool, int, float, str)
    return repr(value) if is_plain and "," not in repr(value) else ELIDED


if __name__ == "__main__":
    main()
