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

`rules/src/engine/run` reads the events, and says what each holds.
"""

from .gradients import (
    backward,
    cleared,
    container_kept,
    differentiated,
    escaped,
    group_added,
    has_no_gradients,
    optimizer_cleared,
    overwritten,
    stepped,
)
from .lineage import files_of, reshaped_at, stacked_from
from .losses import loss_called
from .modules import (
    checkpoint_read,
    entered,
    mode_set,
    mode_used,
    returned,
    state_restored,
    weights_loaded,
    weights_read,
)
from .passes import (
    Feed,
    batch_fetched,
    epoch_set,
    fetching,
    pass_sized,
    pass_started,
    progress,
    shuffled_by_epoch,
)
from .samples import seeded, surveyed
from .schedules import scheduler_made, scheduler_stepped, scheduler_wrapped
