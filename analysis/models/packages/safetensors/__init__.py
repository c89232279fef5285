from typing import Any

from torch.serialization import read


class safe_open:
    def __init__(self, filename: Any, framework: Any, device: Any = "cpu") -> None:
        self._tensors = read(filename, device)

    def __enter__(self) -> "safe_open":
        return self

    def __exit__(self, *error: Any) -> None:
        """The file was read at once."""

    def keys(self) -> list[str]:
        return sorted(self._tensors)

    def get_tensor(self, name: str) -> Any:
        return self._tensors[name]
