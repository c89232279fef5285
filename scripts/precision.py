"""Compares the warnings and errors on real code with their baseline, and prints the share that is true.

Usage: python scripts/precision.py [--repositories] [--binary PATH] [--corpus FOLDER] [--update]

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

from repositories import GITHUB, fetch_repositories
from wheels import CACHE, fetch_corpus

ROOT = Path(__file__).resolve().parents[1]
RECORDS = ROOT / "tests/corpus"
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
    parser.add_argument("--repositories", action="store_true", help="users' repositories, not the wheels")
    parser.add_argument("--source", default=GITHUB, help="where to clone them from [default: %(default)s]")
    parser.add_argument("--corpus", type=Path, help="where the code is, or is downloaded to")
    parser.add_argument("--update", action="store_true")
    options = parser.parse_args()
    if not options.binary.is_file():
        parser.error(f"{options.binary} does not exist; run `cargo build --release`, or pass --binary")

    if options.repositories:
        folder = options.corpus or CACHE / "repositories"
        fetch_repositories(RECORDS / "repositories.tsv", folder, options.source)
        table, flags = RECORDS / "repositories-baseline.tsv", []
    else:
        folder = fetch_corpus(options.corpus or CACHE / "corpus")
        table, flags = RECORDS / "baseline.tsv", ["--include-stock"]
    found, notes = check(options.binary.resolve(), folder, flags)
    baseline = read_baseline(table)
    for finding in sorted(found.keys() - baseline.keys()):
        print(f"new   {finding}: {found[finding]}")
    for finding in sorted(baseline.keys() - found.keys()):
        print(f"gone  {finding}")
    judged = {finding: baseline.get(finding, ("unread", message)) for finding, message in found.items()}
    if options.update:
        write_baseline(table, judged)

    print_table(judged)
    print(f"\n{notes} info notes")
    is_judged = all(verdict in VERDICTS for verdict, _ in judged.values())
    return 0 if is_judged and found.keys() == baseline.keys() else 1


def check(binary: Path, corpus: Path, flags: list[str]) -> tuple[dict[Finding, str], int]:
    """The message of each warning and error, and the number of notes."""
    command = [str(binary), "check", ".", *flags, "--output-format", "json", "--exit-zero"]
    # With no variables it finds no Python environment, so every machine gives the same findings.
    done = subprocess.run(command, cwd=corpus, env={}, stdout=subprocess.PIPE, check=True)
    findings = json.loads(done.stdout)
    loud = [finding for finding in findings if finding["severity"] != "info"]
    found = {Finding(it["path"], it["start"]["line"], it["rule"]): it["message"] for it in loud}
    return found, len(findings) - len(loud)


def read_baseline(table: Path) -> dict[Finding, tuple[str, str]]:
    with table.open(encoding="utf-8", newline="") as file:
        return {
            Finding(row["path"], int(row["line"]), row["rule"]): (row["verdict"], row["reason"])
            for row in csv.DictReader(file, delimiter="\t")
        }


def write_baseline(table: Path, judged: dict[Finding, tuple[str, str]]) -> None:
    with table.open("w", encoding="utf-8", newline="") as file:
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
