"""Operations with a backward pass of the user's own. Only the forward pass is followed."""

from typing import Any

from _arrays import items
from _trainlint import is_opaque, surely
from torch._tensor import Tensor, any_tensor, derive
from torch.autograd.grad_mode import no_grad


class FunctionCtx:
    def save_for_backward(self, *tensors: Any) -> None:
        self.saved_tensors = tensors

    def mark_dirty(self, *tensors: Any) -> None:
        """What is changed in place has noted that itself."""

    def mark_non_differentiable(self, *tensors: Any) -> None:
        self._constants = tensors

    def set_materialize_grads(self, value: Any) -> None:
        """It concerns only the backward pass."""


class Function(FunctionCtx):
    @classmethod
    def apply(cls: Any, *arguments: Any, **options: Any) -> Any:
        context: Any = FunctionCtx()
        context._constants = ()
        context.needs_input_grad = tuple(
            [isinstance(each, Tensor) and each.requires_grad for each in arguments]
        )
        with no_grad():
            if cls.setup_context is Function.setup_context:
                outputs = cls.forward(context, *arguments, **options)
            else:
                outputs = cls.forward(*arguments, **options)
        inputs = [any_tensor() if is_opaque(each) else each for each in arguments]
        inputs = [each for each in inputs if isinstance(each, Tensor)]
        if surely(isinstance(outputs, tuple)):
            return tuple([_connected(output, inputs, context) for output in outputs])
        return _connected(outputs, inputs, context)

    @staticmethod
    def setup_context(ctx: Any, inputs: Any, output: Any) -> None:
        """A class that overrides this has a `forward` without the context."""


def _connected(output: Any, inputs: Any, context: Any) -> Any:
    if is_opaque(output):
        output = any_tensor()
    if not isinstance(output, Tensor) or any([output is each for each in context._constants]):
        return output
    result = derive("function", (output, *inputs), output._shape)
    result._items = items(output)
    return result


InplaceFunction = Function


def once_differentiable(function: Any) -> Any:
    return function
