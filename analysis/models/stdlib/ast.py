import re
from typing import Any

from _trainlint import blame, is_known, unknown

_STRINGS = r"""[rbu]?("([^"\\]|\\.)*"|'([^'\\]|\\.)*')"""
_CONSTANTS = r"\b(True|False|None)\b|(\b\d[\d_]*\.?\d*|\.\d+)([eE][-+]?\d+)?|0[xob][\da-fA-F]+"


def literal_eval(node_or_string: Any) -> Any:
    if not is_known(node_or_string):
        return unknown()
    if not isinstance(node_or_string, str):
        raise ValueError(f"malformed node or string: {node_or_string!r}")
    skeleton = re.sub(_CONSTANTS, "0", re.sub(_STRINGS, "0", node_or_string))
    # What is left of a literal is only its punctuation, with signs but no arithmetic.
    if re.search(r"[^0()\[\]{},:+\-\s]|[0)\]]\s*[-+(\[0]", skeleton):
        raise ValueError("malformed node or string")
    return blame(eval(node_or_string.strip(), {}), node_or_string)
