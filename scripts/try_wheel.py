"""Installs a wheel into a clean environment outside the checkout, and lints a copy of the example with it."""

import argparse
import json
import os
import shutil
import subprocess
import sys
import tempfile
import venv
from pathlib import Path

EXAMPLE = Path(__file__).resolve().parents[1] / "examples"
# The other tests run an unoptimised build, so only this exact list would show a fault of the optimiser.
EXPECTED_RULES = [
    "excessive-workers",
    "head-classes-disagree",
    "host-copy-in-loss",
    "ineffective-override",
    "missing-ignore-index",
    "numpy-in-loss",
]


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("wheel", type=Path)
    wheel = parser.parse_args().wheel

    with tempfile.TemporaryDirectory() as name:
        folder = Path(name)
        venv.create(folder / "venv", with_pip=True)
        programs = folder / "venv" / ("Scripts" if os.name == "nt" else "bin")
        install = ["install", "--quiet", "--disable-pip-version-check", "--no-index"]
        subprocess.run([programs / "python", "-m", "pip", *install, wheel], check=True)
        shutil.copytree(EXAMPLE, folder / "example")
        check = [str(programs / "trainlint"), "check", "--output-format=json", "example"]
        run = subprocess.run(check, cwd=folder, stdout=subprocess.PIPE, check=False)

    if run.returncode != 1:
        sys.exit(f"error: trainlint exited with {run.returncode}, where findings give 1")
    findings = json.loads(run.stdout)
    rules = sorted(finding["rule"] for finding in findings)
    if rules != EXPECTED_RULES:
        sys.exit(f"error: the example was reported for {rules}, and not for {EXPECTED_RULES}")
    print(f"{wheel.name} installs, and reports {len(findings)} findings in the example")


if __name__ == "__main__":
    main()
