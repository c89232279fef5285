from typing import Any

import _disk
from _trainlint import is_known, lose, run_file


class SourceFileLoader:
    def __init__(self, fullname: str, path: Any) -> None:
        self.name, self.path = fullname, path
        self._module: Any = None

    def load_module(self, _name: Any = None) -> Any:
        if self._module is None:
            real = _disk.require_file(self.path)
            self._module = (
                run_file(real, self.name) if is_known(real) else lose("the file to import is not known")
            )
        return self._module

    def exec_module(self, module: Any) -> None:
        if module is not self.load_module():
            vars(module).update(vars(self._module))


class ModuleSpec:
    def __init__(self, name: str, loader: Any, *, origin: Any = None) -> None:
        self.name, self.loader, self.origin = name, loader, origin
