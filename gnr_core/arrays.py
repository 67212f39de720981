"""The array types that the core passes around, and two helpers for them."""

from collections.abc import Iterator
from typing import Any, TypeAlias

import numpy as np
from numpy.typing import NDArray

Floats: TypeAlias = NDArray[np.float64]
Ints: TypeAlias = NDArray[np.int64]
Bools: TypeAlias = NDArray[np.bool_]
Answers: TypeAlias = NDArray[Any]  # For each sample: its class, its risk or its value.
Matrix: TypeAlias = tuple[tuple[float, ...], ...]  # As JSON holds it.

_BLOCK_VALUES = 1 << 17


def slices(count: int, other_side: int, least: int = 1) -> Iterator[slice]:
    """Cut one side of a matrix into blocks that stay in the processor's cache."""
    length = max(least, _BLOCK_VALUES // other_side)
    return (slice(start, start + length) for start in range(0, count, length))


def plain(matrix: Floats) -> Matrix:
    return tuple(map(tuple, matrix.tolist()))
