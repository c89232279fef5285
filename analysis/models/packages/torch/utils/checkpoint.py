"""Checkpointing saves memory and changes no result, so the function is simply called."""

from typing import Any


def checkpoint(
    function: Any,
    *args: Any,
    use_reentrant: Any = None,
    preserve_rng_state: Any = True,
    context_fn: Any = None,
    determinism_check: Any = None,
    debug: Any = False,
    **kwargs: Any,
) -> Any:
    return function(*args, **kwargs)


def checkpoint_sequential(functions: Any, segments: Any, input: Any, *args: Any, **kwargs: Any) -> Any:
    for function in functions:
        input = function(input)
    return input
