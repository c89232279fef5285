"""Seeds and the state of the generator."""

from _trainlint import inert
from torch import get_rng_state, initial_seed, manual_seed, seed, set_rng_state

__all__ = ["fork_rng", "get_rng_state", "initial_seed", "manual_seed", "seed", "set_rng_state"]

fork_rng = inert()
