"""Bursts and their labels from NumPy and HDF5 files, read a part at a time."""

import math
import zipfile
from collections.abc import Iterator, Mapping
from contextlib import ExitStack, contextmanager
from pathlib import Path
from typing import IO, Any

import numpy as np
from numpy.lib import format as npy
from numpy.typing import NDArray

from ..arrays import Samples
from ..recordings.faults import InputError, about

HDF5_SUFFIXES = (".h5", ".hdf5", ".hdf")
SUFFIXES = (".npy", ".npz", *HDF5_SUFFIXES)
CHUNK_SAMPLES = 1 << 18


class _Stream:
    """A .npy array, sliced in order. A memory map would grow the process, and cannot look inside an archive."""

    def __init__(self, file: IO[bytes]) -> None:
        read_header = npy.read_array_header_1_0 if npy.read_magic(file) == (1, 0) else npy.read_array_header_2_0
        self.shape, self._is_fortran, self.dtype = read_header(file)
        self._file, self._origin = file, file.tell()

    def __getitem__(self, rows: slice) -> NDArray[Any]:
        if self.dtype.hasobject:
            raise InputError(
                "holds pickled objects, which are never loaded. Save labels as numbers or with astype(str)."
            )
        if self._is_fortran and sum(size > 1 for size in self.shape) > 1:
            raise InputError("holds an array in Fortran order. Save it through numpy.ascontiguousarray.")
        start, stop, _ = rows.indices(self.shape[0])
        row_bytes = self.dtype.itemsize * math.prod(self.shape[1:])
        self._file.seek(self._origin + start * row_bytes)
        stored = np.frombuffer(self._file.read((stop - start) * row_bytes), self.dtype)
        return stored.reshape(stop - start, *self.shape[1:])


def stored_bursts(
    path: Path, samples_key: str | None, columns: Mapping[str, str]
) -> Iterator[tuple[Samples, dict[str, NDArray[np.str_]]]]:
    """Yield [burst, sample] and the labels. `columns` names for each an array in the file, or a .npy file."""
    with about(path), _damage(), ExitStack() as files:
        arrays = _arrays(path, files)
        samples = _named(arrays, samples_key) if samples_key else _only_samples(arrays)
        if not _holds_samples(samples):
            raise InputError(
                f"its samples have the shape {samples.shape}, but must be complex [burst, sample], or real "
                "[burst, sample, 2] or [burst, 2, sample]. Name the right array with --samples."
            )
        labels = {
            name: _Stream(files.enter_context(Path(key).open("rb"))) if key.endswith(".npy") else _named(arrays, key)
            for name, key in columns.items()
        }
        for name, values in labels.items():
            if values.shape[:1] != samples.shape[:1] or len(values.shape) > 2:
                raise InputError(f"has {samples.shape[0]} bursts, but its {name} labels have the shape {values.shape}.")
        step = max(CHUNK_SAMPLES // math.prod(samples.shape[1:]), 1)
        for start in range(0, samples.shape[0], step):
            rows = slice(start, start + step)
            yield _as_complex(samples[rows]), {name: _as_text(values[rows]) for name, values in labels.items()}


@contextmanager
def _damage() -> Iterator[None]:
    try:
        yield
    except (ValueError, EOFError, zipfile.BadZipFile) as error:
        raise InputError(f"is damaged or cut short, or is not what its suffix says ({error}).") from error


def _arrays(path: Path, files: ExitStack) -> dict[str, Any]:
    if path.suffix.lower() == ".npy":
        return {path.stem: _Stream(files.enter_context(path.open("rb")))}
    if path.suffix.lower() == ".npz":
        archive = files.enter_context(zipfile.ZipFile(path))
        return {Path(name).stem: _Stream(files.enter_context(archive.open(name))) for name in archive.namelist()}
    import h5py

    file, names = files.enter_context(h5py.File(path)), list[str]()
    file.visit(names.append)
    return {name: file[name] for name in names if isinstance(file[name], h5py.Dataset)}


def _named(arrays: Mapping[str, Any], key: str) -> Any:
    if key.lstrip("/") not in arrays:
        raise InputError(f"has no array {key!r}. Its arrays are {', '.join(list(arrays)[:20])}.")
    return arrays[key.lstrip("/")]


def _only_samples(arrays: Mapping[str, Any]) -> Any:
    found = [array for array in arrays.values() if _holds_samples(array) or len(arrays) == 1]
    if len(found) != 1:
        raise InputError(
            f"does not show which array has the samples. Give --samples, of {', '.join(list(arrays)[:20])}."
        )
    return found[0]


def _holds_samples(array: Any) -> bool:
    shape = array.shape or ()
    is_paired = array.dtype.kind in "fi" and len(shape) == 3 and 2 in shape[1:]
    return (is_paired or (array.dtype.kind == "c" and len(shape) == 2)) and all(shape[1:])


def _as_complex(values: NDArray[Any]) -> Samples:
    with np.errstate(over="ignore"):  # the writer passes over what is not finite
        if values.dtype.kind == "c":
            return values.astype(np.complex64, copy=False)
        pairs = values if values.shape[2] == 2 else values.transpose(0, 2, 1)
        return np.ascontiguousarray(pairs, np.float32).view(np.complex64)[..., 0]


def _as_text(values: NDArray[Any]) -> NDArray[np.str_]:
    """A row of several numbers is one-hot."""
    if values.ndim == 2:
        values = values[:, 0] if values.shape[1] == 1 else values.argmax(1)
    distinct, places = np.unique(values, return_inverse=True)
    return np.array([_text(value) for value in distinct.tolist()])[places]


def _text(value: object) -> str:
    if isinstance(value, float):
        return "" if math.isnan(value) else f"{value:.15g}"
    return (value.decode(errors="replace") if isinstance(value, bytes) else str(value)).strip()
