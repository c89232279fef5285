"""What is measured, with the target of each figure."""

import json
import os
import shutil
import statistics
import subprocess
import sys
from collections.abc import Callable, Iterator
from contextlib import ExitStack
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Any

import lsp
from inputs import EXAMPLE, training_script, write_log
from measure import Command, Row, compare

# About what Ruff's classic default rules cost.
LEAN_RULES = ["E4", "E7", "E9", "F"]
TYPED_LINE = "loss = loss + 0.4 * F.cross_entropy(model(images)['aux'], masks, ignore_index=255)"
MASKS = 100


@dataclass(frozen=True)
class Bench:
    binary: Path
    peers: Path
    scratch: Path
    runs: int
    corpus: Callable[[], Path]
    torch_python: Callable[[], Path]

    def trainlint(self, *words: str | Path, codes: tuple[int, ...] = (0,)) -> Command:
        return Command([self.binary, *words], self.scratch, codes)

    def check(self, path: Path) -> Command:
        return self.trainlint("check", "--include-stock", "--exit-zero", "--output-format=concise", path)

    def peer(self, command: str, paths: list[Path]) -> tuple[Any, float]:
        words = [self.peers / "python", Path(__file__).with_name("peers.py"), command, *paths]
        output = subprocess.check_output(list(map(str, words)), cwd=self.scratch, stderr=subprocess.DEVNULL)
        result, seconds = json.loads(output)
        return result, seconds


def check(bench: Bench) -> Iterator[Row]:
    corpus = bench.corpus()
    flags = ["--no-cache", "--isolated", "--exit-zero", "--output-format=concise", "--select"]
    ruff = Command([bench.peers / "ruff", "check", *flags, ",".join(LEAN_RULES), corpus], bench.scratch)
    both = bench.check(corpus)
    ours, one_core, theirs = compare(bench.runs, both, replace(both, cores=1), ruff)
    yield Row("`check` on the corpus against Ruff, CPU time", "s", ours.cpu, theirs.cpu, at_most=5)
    yield Row("`check` on one core against two, wall time", "s", one_core.wall, ours.wall, at_least=1.7)
    yield Row("`check` on the corpus, peak memory", "MB", ours.megabytes, at_most=400)


def resolve(bench: Bench) -> Iterator[Row]:
    ours = theirs = 0.0
    total = 0
    # One package at a time, to keep the command line short.
    for folder in sorted(bench.corpus().glob("*/*/.mim/configs")):
        configs = sorted(path for path in folder.rglob("*.py") if path.name != "__init__.py")
        command = bench.trainlint("resolve", "--output-format=json", *configs, codes=(0, 1))
        ours += compare(bench.runs, command)[0].cpu
        # It takes minutes, so it runs once.
        loaded, seconds = bench.peer("resolve", configs)
        if loaded < 0.9 * len(configs):
            sys.exit(f"error: mmengine loaded only {loaded} of the {len(configs)} configs in {folder}")
        theirs += seconds
        total += len(configs)
    yield Row(f"mmengine against `resolve` on {total:,} configs, CPU time", "s", theirs, ours, at_least=25)


def keystroke(bench: Bench) -> Iterator[Row]:
    """Types a statement into several training loops, a character at a time, in each server by turns."""
    path, lines = bench.scratch / "train.py", training_script(2000).splitlines()
    path.write_text("\n".join(lines) + "\n")
    steps = [number for number, line in enumerate(lines) if ".backward()" in line]
    servers = [
        (bench.binary, {"debounceMs": 0}),
        (bench.peers / "ruff", {"settings": {}}),
        (bench.peers / "ruff", {"settings": {"lint": {"select": LEAN_RULES}}}),
    ]
    with ExitStack() as stack:
        documents = [stack.enter_context(lsp.opened([name, "server"], path, opts)) for name, opts in servers]
        keystrokes = []
        # From the bottom up, so that a new line moves none of the places still to come.
        for number in reversed(steps[:: max(1, len(steps) // bench.runs)]):
            indent = lines[number].removesuffix(lines[number].lstrip())
            keys = [(0, f"{indent}\n"), *enumerate(TYPED_LINE, len(indent))]
            keystrokes += [[document.type(number, *key) for document in documents] for key in keys]
    ours, theirs, lean = (
        statistics.quantiles(times, n=20)[-1] * 1e3 for times in zip(*keystrokes, strict=True)
    )
    work = f"Keystroke to diagnostics in {len(lines):,} lines, 95th percentile, against `ruff server`"
    yield Row(work, "ms", ours, theirs, at_most=3)
    yield Row(f"The same, with Ruff held to {','.join(LEAN_RULES)}", "ms", ours, lean)


def files(bench: Bench) -> Iterator[Row]:
    package = max(bench.corpus().glob("mmsegmentation-*/"))
    for copy in range(10):
        shutil.copytree(package, bench.scratch / str(copy))
    yield tenfold(bench, "`check` on ten times the files", bench.check(Path("0")), bench.check(Path()))


def file_length(bench: Bench) -> Iterator[Row]:
    short, long = bench.scratch / "short.py", bench.scratch / "long.py"
    short.write_text(training_script(2000))
    long.write_text(training_script(10 * short.read_text().count("\n")))
    yield tenfold(bench, "`check` on a script ten times as long", bench.check(short), bench.check(long))


def log(bench: Bench) -> Iterator[Row]:
    logs = [write_log(bench.scratch / f"{megabytes}.log", megabytes) for megabytes in (100, 1000)]
    short, long = compare(bench.runs, *(bench.trainlint("explain", path) for path in logs))
    yield Row("`explain` on a log of 1 GB against 100 MB, CPU time", "s", long.cpu, short.cpu, at_most=12)
    yield Row("`explain` on a log of 1 GB, peak memory", "MB", long.megabytes, at_most=100)


def masks(bench: Bench) -> Iterator[Row]:
    folder = bench.scratch / "0"
    folder.mkdir()
    paths = [folder / f"{number}.png" for number in range(MASKS)]
    bench.peer("draw", paths)
    for copy in range(1, 10):
        shutil.copytree(folder, bench.scratch / str(copy), copy_function=os.link)

    flags = ["--num-classes=19", "--output-format=json"]
    few, many = bench.trainlint("labels", folder, *flags), bench.trainlint("labels", ".", *flags)
    counted = json.loads(subprocess.check_output(few.words))["pixels"]
    pillow = [bench.peer("count", paths) for _ in range(bench.runs)]
    if counted != pillow[0][0]:
        sys.exit("error: trainlint and Pillow count different pixels")
    theirs = statistics.median(seconds for _, seconds in pillow)
    ours, ten_times = compare(bench.runs, few, many)
    work = f"`labels` on {MASKS} PNG masks of 1024x2048 against Pillow with `numpy.bincount`, CPU time"
    yield Row(work, "s", ours.cpu, theirs, at_most=0.5)
    yield Row("`labels` on ten times the masks, peak memory", "MB", ten_times.megabytes, ours.megabytes)


def preflight(bench: Bench) -> Iterator[Row]:
    """Follows the example, with its mistake corrected, through all of its epochs."""
    shutil.copytree(EXAMPLE / "roofs", bench.scratch, dirs_exist_ok=True)
    settings = bench.scratch / "unet.yaml"
    settings.write_text(settings.read_text().replace("val_size: 90", "val_size: 96"))
    run = bench.trainlint("preflight", "--fail-on=info", "python", "train.py", "--cfg", settings)
    imports = Command([bench.torch_python(), "-c", "import torch, torchvision"], bench.scratch)
    ours, theirs = compare(bench.runs, run, imports)
    work = "`preflight` on `examples/roofs` against importing torch and torchvision, CPU time"
    yield Row(work, "s", ours.cpu, theirs.cpu, at_most=0.2)


def tenfold(bench: Bench, work: str, small: Command, large: Command) -> Row:
    before, after = compare(bench.runs, small, large)
    return Row(f"{work}, CPU time", "s", after.cpu, before.cpu, at_most=12)


PARTS: dict[str, Callable[[Bench], Iterator[Row]]] = {
    part.__name__.replace("_", "-"): part
    for part in (check, resolve, keystroke, files, file_length, log, masks, preflight)
}
