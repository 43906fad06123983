"""Names for the kinds of array that the stages exchange, and what an older NumPy lacks."""

from typing import Any

import numpy as np
from numpy.typing import NDArray

Samples = NDArray[np.complexfloating[Any, Any]]
Floats = NDArray[np.floating[Any]]
Integers = NDArray[np.integer[Any]]
Bits = NDArray[np.uint8]
Mask = NDArray[np.bool_]


def inner(left: NDArray[Any], right: NDArray[Any]) -> NDArray[Any]:
    """Sum conj(left) * right along the last axis. Debian's NumPy has no `vecdot`."""
    # Debian's OpenBLAS reads past the end of a complex vector that has a stride, which can crash.
    if left.strides[-1] != left.itemsize or right.strides[-1] != right.itemsize:
        left, right = np.ascontiguousarray(left), np.ascontiguousarray(right)
    return (left.conj()[..., None, :] @ right[..., None])[..., 0, 0]
