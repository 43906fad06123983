"""Sample types, and their conversion to complex64."""

import re
from dataclasses import dataclass
from typing import Any

import numpy as np
from sigmf.sigmffile import dtype_info

from ..arrays import Samples
from ..native import kernels
from .faults import InputError, quoted

# The sigmf package alone is too lenient: it reads cq16 as ci16, and fc32 or sc16 only by luck.
_SIGMF_TYPE = re.compile(r"([cr](?:[iu]8|[iu]16|[iuf]32|f64))(_le|_be)?")
# What UHD, SoapySDR, GNU Radio and NumPy call the same types.
_OTHER_NAMES = {
    "sc8": "ci8",
    "cs8": "ci8",
    "sc16": "ci16",
    "cs16": "ci16",
    "fc32": "cf32",
    "cfile": "cf32",
    "complex64": "cf32",
    "fc64": "cf64",
    "complex128": "cf64",
}
FORMAT_HINT = "cu8 for rtl_sdr, ci8 for hackrf_transfer, cf32_le for GNU Radio and Gqrx, or ci16_le"


@dataclass(frozen=True)
class SampleFormat:
    name: str  # as SigMF spells it
    component: np.dtype[Any]  # of I alone
    is_complex: bool
    bits: int  # of an integer component that the receiver uses

    @property
    def is_float(self) -> bool:
        return self.component.kind == "f"

    @property
    def full_scale(self) -> float:
        return 2.0 ** (self.bits - 1)

    @property
    def sample_bytes(self) -> int:
        return self.component.itemsize * (2 if self.is_complex else 1)

    def decode(self, raw: np.ndarray[Any, Any]) -> Samples:
        """Convert contiguous bytes, which may be overwritten. Integers get a full scale of 1."""
        values = raw.view(self.component)
        if self.is_float:
            with np.errstate(over="ignore", invalid="ignore"):  # the reader counts what is not finite
                floats = values.astype(np.float32, copy=False)
        else:
            if self.component.kind == "u":  # offset binary is two's complement with the top bit flipped
                values ^= 1 << (8 * self.component.itemsize - 1)
                values = values.view(self.component.str.replace("u", "i"))
            if self.component.itemsize == 2:  # what wide radios give
                floats = kernels.shorts_to_floats(values, self.full_scale).reshape(values.shape)
            else:
                floats = np.multiply(values, np.float32(1 / self.full_scale), dtype=np.float32)
        return floats.view(np.complex64) if self.is_complex else floats.astype(np.complex64)


def find_format(name: str) -> SampleFormat | None:
    """The type of that name, which is little-endian unless it says otherwise."""
    name = name.strip().lower()
    match = _SIGMF_TYPE.fullmatch(_OTHER_NAMES.get(name, name))
    if not match:
        return None
    name = match[1] if match[1].endswith("8") else match[1] + (match[2] or "_le")
    info = dtype_info(name)
    return SampleFormat(name, info["component_dtype"], info["is_complex"], 8 * info["component_size"])


def parse_format(name: object) -> SampleFormat:
    found = find_format(name) if isinstance(name, str) else None
    if found is None:
        raise InputError(
            f"cannot read samples of type {quoted(name)}. The types are c (complex) or r (real), then f32, f64, i8, "
            "i16, i32, u8, u16 or u32, then _le or _be. Convert the file, or give its true type with --format."
        )
    return found
