from ultralytics.utils.ops import make_divisible

__all__ = ["make_divisible"]
