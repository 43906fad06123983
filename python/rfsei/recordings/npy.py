"""A NumPy .npy file of samples. Only its header is parsed, so nothing in it is ever unpickled."""

from pathlib import Path
from tokenize import TokenError

from numpy.lib import format as npy
from sigmf import keys

from .faults import InputError
from .metadata import Metadata
from .source import Source, sidecar_path
from .storage import FilePart, stored_file


def is_npy(data: FilePart) -> bool:
    return data.read(0, min(data.size, len(npy.MAGIC_PREFIX))).tobytes() == npy.MAGIC_PREFIX


def npy_source(path: Path) -> Source:
    with path.open("rb") as file:
        try:
            read_header = npy.read_array_header_1_0 if npy.read_magic(file) == (1, 0) else npy.read_array_header_2_0
            shape, is_by_columns, dtype = read_header(file)
        except (ValueError, TypeError, SyntaxError, TokenError) as error:
            raise InputError("is a NumPy file whose header is cut short or damaged. Copy it again.") from error
        capture = {keys.SAMPLE_START_KEY: 0, keys.HEADER_BYTES_KEY: file.tell()}
    if dtype.kind == "c" and sum(length > 1 for length in shape) <= 1:
        component = f"f{4 * dtype.itemsize}"
    elif dtype.kind in "fiu" and shape[1:] == (2,) and not is_by_columns:
        component = f"{dtype.kind}{8 * dtype.itemsize}"
    else:
        raise InputError(
            f"holds a NumPy array of {dtype.name} in the shape {shape}, which is not one run of I and Q. "
            "Save the samples as complex numbers in one dimension."
        )
    fields = {keys.DATATYPE_KEY: f"c{component}_{'be' if dtype.str.startswith('>') else 'le'}"}
    return Source(Metadata({"global": fields, "captures": [capture]}), stored_file(path), sidecar_path(path), path)
