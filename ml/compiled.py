"""Compiles the few loops that whole-array operations would make many times slower."""

from collections.abc import Callable
from typing import TypeVar, cast

import numba

Loop = TypeVar("Loop", bound=Callable[..., object])


def compiled(loop: Loop) -> Loop:
    """Kept on disk after the first call. Other threads run while it does."""
    return cast(Loop, numba.njit(cache=True, nogil=True, fastmath=True, error_model="numpy")(loop))
