"""What is traced of a training run. The other models call these hooks, which record plain facts for the rules.

Every array, image and tensor keeps how it was made in `_made`: `None`, or `(operation, operands, here())`.

- `operation` is the usual torch name, whichever library did it: `add`, `sub`, `mul`, `div`, `pow`, `sum`, `mean`,
  `log`, `sigmoid`, `conv2d`, `linear`, `cat`, `reshape`, `permute`, `getitem`, `to`, `detach`, `gt`, and so on.
  A change of library alone is `convert`, and `__merge__` is `merge`.
- `operands` is a flat tuple of all the arrays that went in, weights too, and of the plain or unknown numbers of
  arithmetic, in their order: `x / 255` has `(x, 255)`.
- Some operations add details after their arrays: `read` has `(absolute path,)`; `softmax` and `log_softmax` have
  `(input, dim)`; `normalize` has `(input, mean, std)`; `resize`, `rotate` and `warp` have `(input, interpolation)`,
  which is `"nearest"`, `"bilinear"`, `"bicubic"`, `"area"`, `"lanczos"` or unknown; `flip` has `(input, axis)`; `crop`
  has `(input, top, left)`. Scaling by `ToTensor` is `div` with `(input, 255)`.
- A random transform adds the step `random`, with `(input, name, is_geometric)`, on every draw, even on one that
  changes nothing.
- An operation in place gives the array a new `_made` whose operand is a `shallow_copy` of its former self. On a
  leaf that requires a gradient, or a buffer or `.data` of one, it calls `overwritten` instead.

The gradient flows from a tensor to those operands that have `requires_grad`. One of them is a leaf if none of its
own operands has.
"""

from typing import Any


def backward(loss: Any) -> list[Any]:
    """For `Tensor.backward`. Returns the leaves reached; the caller then gives a `grad` to those that have none."""
    return []


def differentiated(outputs: Any) -> None:
    """For `torch.autograd.grad`."""


def overwritten(tensor: Any) -> None:
    """A parameter or a `grad` was changed in place, or through `.data`."""


def escaped(holder: Any) -> None:
    """For `__escape__` of a tensor, a module or an optimizer."""


def cleared(parameters: Any) -> None:
    """For `zero_grad` of a module or an optimizer, before the gradients go."""


def entered(module: Any, arguments: Any) -> None:
    """Before the outermost `Module.__call__`, with the tuple of its positional arguments."""


def returned(module: Any, output: Any) -> None:
    """After the outermost `Module.__call__`."""


def mode_set(module: Any, is_training: Any) -> None:
    """For the outermost call of `train` or `eval`."""


def mode_used(layer: str, is_training: Any) -> None:
    """For `dropout` with `p > 0`, and for `batch_norm` with running statistics."""


def loss_called(name: str, prediction: Any, target: Any, **options: Any) -> None:
    """For each loss of `torch.nn.functional`, by its name there, once its checks have passed."""


def checkpoint_read(path: Any, content: Any) -> None:
    """For `torch.load`, with what it returns."""


def weights_loaded(module: Any) -> None:
    """For `Module.load_state_dict`."""


def weights_read(module: Any) -> None:
    """For the outermost `Module.state_dict`."""


def files_of(array: Any, test: Any = None) -> list[str]:
    """The data files that an array came from. Of a batch, those of the samples whose array passes `test`."""
    return []


def progress() -> tuple[Any, Any]:
    """The current epoch and its step, both from 1, or 0 before the first."""
    return 0, 0
