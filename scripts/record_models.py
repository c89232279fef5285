"""Records what the real libraries give for the cases in tests/models.

Usage: python scripts/record_models.py [NAME ...]

Run it with the Python of an environment that has the libraries. `docs/models.md` gives the format.
"""

import subprocess
import sys
from pathlib import Path

FOLDER = Path(__file__).resolve().parents[1] / "tests/models"
MARK = "=> "


def record(cases: Path) -> None:
    command = [sys.executable, "-B", "driver.py", cases.name]
    done = subprocess.run(command, cwd=FOLDER, stdout=subprocess.PIPE, encoding="utf-8", check=True)
    results = [line.removeprefix(MARK) for line in done.stdout.splitlines() if line.startswith(MARK)]
    cases.with_suffix(".recorded").write_text("".join(f"{line}\n" for line in results), encoding="utf-8")


if __name__ == "__main__":
    for path in [FOLDER / f"{name}.cases" for name in sys.argv[1:]] or sorted(FOLDER.glob("*.cases")):
        record(path)
