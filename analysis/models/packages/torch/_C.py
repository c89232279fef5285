"""What libraries ask of torch's compiled core."""


def _get_tracing_state() -> None:
    """Nothing is ever being traced."""


def _log_api_usage_once(name: str) -> None:
    """Nothing is logged."""
