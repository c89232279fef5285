from importlib.machinery import SourceFileLoader
from typing import Any


def run_path(path_name: Any, init_globals: Any = None, run_name: Any = None) -> Any:
    return dict(vars(SourceFileLoader(run_name or "<run_path>", path_name).load_module()))
