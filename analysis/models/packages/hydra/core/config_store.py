from typing import Any

# For each path in the tree of configs: the node, and its package.
STORED: dict[str, tuple[Any, Any]] = {}


class ConfigStore:
    @staticmethod
    def instance() -> "ConfigStore":
        return ConfigStore()

    def store(
        self, name: str, node: Any, group: Any = None, package: Any = None, provider: Any = None
    ) -> None:
        STORED[f"{group or ''}/{name.removesuffix('.yaml')}".lstrip("/")] = (node, package)
