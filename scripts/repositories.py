"""Checks out the text files of pinned public repositories. None of their code is run."""

import csv
import subprocess
import tempfile
from pathlib import Path

GITHUB = "https://github.com/{owner}/{name}.git"
FILES = ("*.py", "*.ipynb", "*.yaml", "*.yml", "*.json", "*.toml", "*.sh", ".gitignore")


def fetch_repositories(pins: Path, folder: Path, source: str = GITHUB) -> Path:
    """Returns `folder`, in which `OWNER+NAME` holds each repository of the table `pins` at its commit."""
    folder.mkdir(parents=True, exist_ok=True)
    with pins.open(encoding="utf-8", newline="") as file:
        for row in csv.DictReader(file, delimiter="\t"):
            owner, name = row["repository"].split("/")
            target = folder / f"{owner}+{name}"
            if not target.is_dir():
                check_out(source.format(owner=owner, name=name), row["commit"], target)
    return folder


def check_out(source: str, commit: str, target: Path) -> None:
    with tempfile.TemporaryDirectory(dir=target.parent) as scratch:
        clone = Path(scratch, "clone")
        git("clone", "--quiet", "--no-checkout", "--filter=blob:none", source, str(clone))
        git("-C", str(clone), "sparse-checkout", "set", "--no-cone", *FILES)
        git("-C", str(clone), "checkout", "--quiet", commit)
        clone.rename(target)


def git(*arguments: str) -> None:
    subprocess.run(["git", *arguments], check=True)
