"""Records what CPython makes of valid and invalid code, for trainlint's parser to match.

Run it with Python 3.13, and name older interpreters: code is valid if any of them compiles it.

    python3.13 scripts/record_syntax.py --older python3.7

records the snippets of tests/syntax and seeded mutations of them. With `--corpus FOLDER... --output FILE`
it records every Python file in those folders, which `RECORDING=FILE cargo test --workspace --test syntax`
then compares. Nothing is run, only compiled.
"""

import argparse
import ast
import itertools
import json
import random
import re
import struct
import subprocess
import sys
import warnings
from collections.abc import Iterator
from pathlib import Path

FOLDER = Path(__file__).resolve().parents[1] / "tests" / "syntax"

# Old interpreters cannot run this script, so each gets a list of texts and says which of them compile.
JUDGE = """
import json, sys
def compiles(code):
    try:
        return bool(compile(code, "<snippet>", "exec"))
    except (SyntaxError, ValueError):
        return False
print(json.dumps([compiles(code) for code in json.load(sys.stdin)]))
"""

TOKENS = "( ) [ ] { } , : ; = * ** . ' \" \\ # - == 0 07 1_ x if else for in not as lambda return"
PIECES = [
    *TOKENS.split(),
    *["\n", " ", "\t", "\N{FULLWIDTH COMMA}", "\N{NO-BREAK SPACE}", "\N{ZERO WIDTH SPACE}"],
]

# The fields that have no effect at run time, or that trainlint's tree does not keep.
DROPPED_FIELDS = {"annotation", "returns", "type_params", "msg", "cause", "pattern", "guard"}

ALIASES = {
    **dict.fromkeys(["ListComp", "SetComp", "DictComp", "GeneratorExp"], "Comprehension"),
    "AsyncFor": "For",
    "AsyncFunctionDef": "FunctionDef",
    "AsyncWith": "With",
    "Nonlocal": "Global",
    "TryStar": "Try",
    "TypeAlias": "Pass",
    "YieldFrom": "Yield",
}

Row = dict[str, object]


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("--older", nargs="+", required=True, metavar="PYTHON")
    parser.add_argument("--corpus", nargs="+", type=Path, metavar="FOLDER")
    parser.add_argument("--mutations", type=int, default=1200)
    parser.add_argument("--seed", type=int, default=0)
    parser.add_argument("--output", type=Path, default=FOLDER / "recorded.jsonl")
    args = parser.parse_args()
    if sys.version_info[:2] != (3, 13):
        parser.error("run it with Python 3.13, whose wording trainlint follows")
    if args.corpus and args.output.parent == FOLDER:
        parser.error("--corpus needs an --output of its own")

    warnings.simplefilter("ignore")
    rows = list(corpus(args.corpus) if args.corpus else snippets(args.mutations, args.seed))
    for python in args.older:
        refused = [row for row in rows if "error" in row]
        texts = json.dumps([row["code"] for row in refused])
        verdicts = subprocess.check_output([python, "-Wignore", "-c", JUDGE], input=texts, text=True)
        for row in itertools.compress(refused, json.loads(verdicts)):
            del row["error"]
    with args.output.open("w", encoding="utf-8") as output:
        output.writelines(json.dumps(row, ensure_ascii=False) + "\n" for row in rows)


def snippets(mutations: int, seed: int) -> Iterator[Row]:
    valid, invalid = (read_snippets(name) for name in ("valid.txt", "invalid.txt"))
    yield from (record("snippet", code) for code in valid + invalid)
    generator = random.Random(seed)
    mutated = dict.fromkeys(mutate(generator.choice(valid), generator) for _ in range(mutations))
    yield from (record("mutation", code) for code in mutated)


def read_snippets(name: str) -> list[str]:
    return (FOLDER / name).read_text(encoding="utf-8").split("---\n")


def mutate(code: str, generator: random.Random) -> str:
    """Deletes, replaces or adds one token."""
    tokens = re.findall(r"\w+|.", code, re.DOTALL)
    at = generator.randrange(len(tokens))
    piece = generator.choice(PIECES)
    tokens[at] = generator.choice(["", "", piece, piece + tokens[at], f" {piece} {tokens[at]}"])
    return "".join(tokens)


def corpus(folders: list[Path]) -> Iterator[Row]:
    for path in sorted(path for folder in folders for path in folder.rglob("*.py") if path.is_file()):
        try:
            code = path.read_text(encoding="utf-8-sig")
        except UnicodeDecodeError:
            print(f"{path} is left out: it is not UTF-8", file=sys.stderr)
        else:
            yield record(str(path), code)


def record(origin: str, code: str) -> Row:
    try:
        compile(code, "<snippet>", "exec", dont_inherit=True)
    except SyntaxError as error:
        said = {"class": type(error).__name__, "message": error.msg}
        place = {"line": error.lineno, "column": max(error.offset or 1, 1)}
        return {"origin": origin, "code": code, "error": said | place}
    return {"origin": origin, "code": code, "nodes": "\n".join(Outline(code).nodes)}


class Outline:
    """One line for each node, as tests/syntax/outline.rs writes them: its kind, its bytes and its value."""

    def __init__(self, code: str) -> None:
        self.code = code.encode()
        self.line_starts = [0, *itertools.accumulate(len(line) + 1 for line in self.code.split(b"\n"))]
        self.nodes: list[str] = []
        self.visit(ast.parse(code), 0)

    def visit(self, node: ast.AST, depth: int) -> None:
        name = type(node).__name__
        kind = ALIASES.get(name, name)
        if isinstance(node, ast.stmt) and not self.code.startswith(b"elif", self.span(node)[0]):
            self.nodes.append(f"{kind} at depth {depth} {statement_value(node)}".rstrip())
            depth += 1
        elif isinstance(node, ast.expr) and not isinstance(node, ast.FormattedValue):
            start, end = self.span(node)
            self.nodes.append(f"{start}-{end} {describe(node, self.code[start:end]) or kind}")
        for child in [] if name == "TypeAlias" else children(node):
            self.visit(child, depth)

    def span(self, node: ast.stmt | ast.expr) -> tuple[int, int]:
        start = self.line_starts[node.lineno - 1] + node.col_offset
        return start, self.line_starts[(node.end_lineno or 1) - 1] + (node.end_col_offset or 0)


def children(node: ast.AST) -> Iterator[ast.AST]:
    match node:
        case ast.JoinedStr():
            for field in node.values:
                if isinstance(field, ast.FormattedValue):
                    yield field.value
                    yield from children(field.format_spec) if field.format_spec else []
        case ast.Call():
            yield node.func
            yield from (it.value if isinstance(it, ast.Starred) else it for it in node.args)
            yield from node.keywords
        case _:
            for name, value in ast.iter_fields(node):
                if name not in DROPPED_FIELDS and name != "keywords":
                    items = value if isinstance(value, list) else [value]
                    yield from (item for item in items if isinstance(item, ast.AST))


def statement_value(node: ast.stmt) -> str:
    match node:
        case ast.FunctionDef() | ast.AsyncFunctionDef():
            return f"{node.name}({parameters(node.args)})"
        case ast.ClassDef():
            return node.name
        case ast.AugAssign():
            return type(node.op).__name__
        case ast.Import():
            return ",".join(it.asname or it.name for it in node.names)
        case ast.ImportFrom():
            return f"{'.' * node.level}{node.module or ''}:" + ",".join(
                it.asname or it.name for it in node.names
            )
        case _:
            return ""


def describe(node: ast.expr, written: bytes) -> str | None:
    match node:
        case ast.Name():
            return f"Name {node.id}"
        case ast.Attribute():
            return f"Attribute {node.attr}"
        case ast.BinOp() | ast.UnaryOp() | ast.BoolOp():
            return type(node.op).__name__
        case ast.Compare():
            return " ".join(type(op).__name__ for op in node.ops)
        case ast.Lambda():
            return f"Lambda({parameters(node.args)})"
        case ast.Call():
            stars = sum(isinstance(it, ast.Starred) for it in node.args)
            keywords = ",".join(it.arg or "**" for it in node.keywords)
            return f"Call {len(node.args) - stars} {stars} ({keywords})"
        case ast.JoinedStr():
            texts = [str(it.value) for it in node.values if isinstance(it, ast.Constant)]
            return constant("".join(texts), written) if len(texts) == len(node.values) else None
        case ast.Constant():
            return constant(node.value, written)
        case _:
            return None


def constant(value: object, written: bytes) -> str:
    match value:
        case None | bool():
            return str(value)
        case int() if value < 1 << 63:
            return f"Int {value}"
        case float():
            return f"Float {struct.pack('>d', value).hex()}"
        # trainlint has no table of the names of characters, and its strings cannot hold a surrogate.
        case str() if not re.search("[\ud800-\udfff]", value) and written.count(b"\\N{") == value.count(
            "\\N{"
        ):
            return "Str " + value.replace("\n", "\\n")
        case _:
            return "Other"


def parameters(args: ast.arguments) -> str:
    names = [it.arg for it in args.posonlyargs + args.args]
    names += [f"*{args.vararg.arg}"] if args.vararg else []
    names += [f"{it.arg}=" for it in args.kwonlyargs]
    names += [f"**{args.kwarg.arg}"] if args.kwarg else []
    return ",".join(names)


if __name__ == "__main__":
    main()
