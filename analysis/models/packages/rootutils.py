import os
import sys
from pathlib import Path
from typing import Any

from _trainlint import lose, surely

_INDICATORS = (".project-root", "setup.cfg", "setup.py", ".git", "pyproject.toml")


def find_root(search_from: Any = ".", indicator: Any = _INDICATORS) -> Any:
    start = Path(search_from).resolve()
    names = [indicator] if isinstance(indicator, str) else indicator
    for folder in (start, *start.parents):
        if any([surely((folder / name).exists()) for name in names]):
            return folder
    return lose("the project's root was not found")


def setup_root(
    search_from: Any,
    indicator: Any = _INDICATORS,
    *,
    pythonpath: bool = False,
    cwd: bool = False,
    **_options: Any,
) -> Any:
    root = find_root(search_from, indicator)
    os.environ["PROJECT_ROOT"] = str(root)
    if pythonpath:
        sys.path.insert(0, str(root))
    if cwd:
        os.chdir(root)
    return root
