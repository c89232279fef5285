"""Compares the warnings and errors on the corpus with the baseline, and prints the share that is true.

Usage: python scripts/precision.py [--binary PATH] [--corpus FOLDER] [--update]

The exit status is 1 if a finding has come or gone, or has no verdict. `--update` rewrites the baseline,
keeping the verdicts that it has and marking each new finding `unread`.
"""

import argparse
import csv
import json
import subprocess
import sys
from collections import Counter
from dataclasses import astuple, dataclass
from pathlib import Path

from wheels import CACHE, fetch_corpus

ROOT = Path(__file__).resolve().parents[1]
BASELINE = ROOT / "tests/corpus/baseline.tsv"
COLUMNS = ("path", "line", "rule", "verdict", "reason")

# `harmless` is true as stated, but leaves the run as its author meant it.
VERDICTS = ("true", "harmless", "false")


@dataclass(frozen=True, order=True)
class Finding:
    path: str
    line: int
    rule: str

    def __str__(self) -> str:
        return f"{self.path}:{self.line} {self.rule}"


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("--binary", type=Path, default=ROOT / "target/release/trainlint")
    parser.add_argument(
        "--corpus", type=Path, default=CACHE / "corpus", help="where it is, or is downloaded to"
    )
    parser.add_argument("--update", action="store_true")
    options = parser.parse_args()
    if not options.binary.is_file():
        parser.error(f"{options.binary} does not exist; run `cargo build --release`, or pass --binary")

    found, notes = check(options.binary.resolve(), fetch_corpus(options.corpus))
    baseline = read_baseline()
    for finding in sorted(found.keys() - baseline.keys()):
        print(f"new   {finding}: {found[finding]}")
    for finding in sorted(baseline.keys() - found.keys()):
        print(f"gone  {finding}")
    judged = {finding: baseline.get(finding, ("unread", message)) for finding, message in found.items()}
    if options.update:
        write_baseline(judged)

    print_table(judged)
    print(f"\n{notes} info notes")
    is_judged = all(verdict in VERDICTS for verdict, _ in judged.values())
    return 0 if is_judged and found.keys() == baseline.keys() else 1


def check(binary: Path, corpus: Path) -> tuple[dict[Finding, str], int]:
    """The message of each warning and error, and the number of notes."""
    command = [str(binary), "check", ".", "--include-stock", "--output-format", "json", "--exit-zero"]
    findings = json.loads(subprocess.run(command, cwd=corpus, stdout=subprocess.PIPE, check=True).stdout)
    loud = [finding for finding in findings if finding["severity"] != "info"]
    found = {Finding(it["path"], it["start"]["line"], it["rule"]): it["message"] for it in loud}
    return found, len(findings) - len(loud)


def read_baseline() -> dict[Finding, tuple[str, str]]:
    with BASELINE.open(encoding="utf-8", newline="") as file:
        return {
            Finding(row["path"], int(row["line"]), row["rule"]): (row["verdict"], row["reason"])
            for row in csv.DictReader(file, delimiter="\t")
        }


def write_baseline(judged: dict[Finding, tuple[str, str]]) -> None:
    with BASELINE.open("w", encoding="utf-8", newline="") as file:
        writer = csv.writer(file, delimiter="\t", lineterminator="\n")
        writer.writerow(COLUMNS)
        writer.writerows((*astuple(finding), *judged[finding]) for finding in sorted(judged))


def print_table(judged: dict[Finding, tuple[str, str]]) -> None:
    counts = Counter((finding.rule, verdict) for finding, (verdict, _) in judged.items())
    counts.update(("all", verdict) for verdict, _ in judged.values())
    columns = (*VERDICTS, "unread")
    print(f"{'rule':32}" + "".join(f"{column:>10}" for column in columns))
    for rule in [*sorted({finding.rule for finding in judged}), "all"]:
        print(f"{rule:32}" + "".join(f"{counts[rule, column]:10}" for column in columns))


if __name__ == "__main__":
    sys.exit(main())
