"""A .npy file that is written row by row."""

from pathlib import Path
from typing import Any

import numpy as np
from numpy.typing import DTypeLike, NDArray

BUFFER_BYTES = 1 << 18  # a call to the system for each burst would cost more than its samples do


class GrowingArray:
    """NumPy pads the header so that the length can be filled in later."""

    def __init__(self, path: Path, dtype: DTypeLike, row_shape: tuple[int, ...] = ()) -> None:
        self.file, self._dtype, self._row_shape, self.count = (
            path.open("w+b", BUFFER_BYTES),
            np.dtype(dtype),
            row_shape,
            0,
        )
        self._write_header()
        self._origin = self.file.tell()

    def append(self, rows: NDArray[Any]) -> None:
        self.file.write(np.ascontiguousarray(rows, self._dtype).data)
        self.count += len(rows)

    def read(self, start: int, count: int) -> NDArray[Any]:
        self.file.seek(self._origin + start * self._dtype.itemsize)
        return np.frombuffer(self.file.read(count * self._dtype.itemsize), self._dtype).copy()

    def overwrite(self, start: int, rows: NDArray[Any]) -> None:
        self.file.seek(self._origin + start * self._dtype.itemsize)
        self.file.write(rows.data)

    def finish(self) -> None:
        self.file.seek(0)
        self._write_header()
        self.file.close()

    def _write_header(self) -> None:
        header = {"descr": np.lib.format.dtype_to_descr(self._dtype), "fortran_order": False}
        np.lib.format.write_array_header_1_0(self.file, {**header, "shape": (self.count, *self._row_shape)})
