"""The shapes of Einstein summation."""

from typing import Any

from _arrays.shapes import broadcast
from _trainlint import is_known, surely, unknown


def result_shape(equation: Any, arrays: Any, wrong_rank: Any, wrong_size: Any) -> Any:
    """The shape of the result. The library words the errors.

    `wrong_rank` is given the operand's number and how many letters it has. `wrong_size` is given the
    operand's number, the letter, its size, and the size that it had before.
    """
    if not is_known(equation) or not isinstance(equation, str):
        return unknown()
    inputs, arrow, output = equation.replace(" ", "").replace("...", ".").partition("->")
    terms = inputs.split(",")
    if len(terms) != len(arrays):
        return unknown()
    sizes: dict[str, Any] = {}
    rest: Any = ()
    for number, term in enumerate(terms):
        shape = arrays[number]._shape
        if not is_known(shape):
            rest = unknown() if "." in term else rest
            continue
        before, dots, after = term.partition(".")
        named = len(before) + len(after)
        if named > len(shape) or (not dots and named < len(shape)):
            raise wrong_rank(number, named)
        end = len(shape) - len(after)
        rest = broadcast(rest, shape[len(before) : end])
        if surely(rest is None):
            return unknown()
        for letter, size in zip(before + after, (*shape[: len(before)], *shape[end:])):
            both = broadcast((sizes.get(letter, 1),), (size,))
            if both is None:
                raise wrong_size(number, letter, size, sizes[letter])
            sizes[letter] = both[0]
    if not arrow:
        output = "." + "".join(
            sorted([letter for letter in inputs if letter.isalpha() and inputs.count(letter) == 1])
        )
    if "." in output and not is_known(rest):
        return unknown()
    is_whole = all([is_known(array._shape) for array in arrays])
    result: list[Any] = []
    for letter in output:
        if letter == ".":
            result.extend(rest)
        elif letter in sizes and (is_whole or surely(sizes[letter] != 1)):
            result.append(sizes[letter])
        else:
            result.append(unknown(int, 0))
    return tuple(result)
