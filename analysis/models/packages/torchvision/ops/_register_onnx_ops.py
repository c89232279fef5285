def _register_custom_op() -> None:
    """Exporting to ONNX needs no operators here."""
