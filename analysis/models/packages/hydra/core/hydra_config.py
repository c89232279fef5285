from typing import Any


class HydraConfig:
    current: Any = None

    @staticmethod
    def instance() -> "HydraConfig":
        return HydraConfig()

    @staticmethod
    def initialized() -> bool:
        return HydraConfig.current is not None

    @staticmethod
    def get() -> Any:
        if HydraConfig.current is None:
            raise ValueError("HydraConfig was not set")
        return HydraConfig.current
