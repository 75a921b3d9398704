"""From the user's ``random_state`` to the seed of every draw."""

from numbers import Integral

import numpy as np


def check_seed(random_state: object) -> int:
    """One whole number that every step shares, whichever thread or machine runs it."""
    if isinstance(random_state, np.random.RandomState):
        return int(random_state.randint(2**31))
    if random_state is None or isinstance(random_state, np.random.Generator):
        return int(np.random.default_rng(random_state).integers(2**31))
    if not isinstance(random_state, Integral) or not 0 <= int(random_state) < 2**32:
        raise ValueError(f"random_state must be from 0 to 2**32 - 1, not {random_state!r}.")
    return int(random_state)
