"""Catches data that is not samples, or not of the type that it is said to be."""

import re

import numpy as np
from sigmf import keys

from ..arrays import Floats
from .faults import InputError
from .formats import parse_format
from .layout import Layout
from .metadata import Metadata, to_number
from .storage import Stored

FAINTEST_DBFS = -90.0  # about one step of a 16-bit converter
_PROBE_SAMPLES = 4096
_ABSURD_LEVEL = 1e15  # far above any ADC's counts; over a quarter of random bit patterns exceed it
_ABSURD_SHARE = 0.02  # a few damaged samples are no reason to refuse a file
_DOUBLE_TOP_LIMIT = 1e3  # the top half of any double up to 1e21, read as a float, is below this
_WRONG_TYPE_POWER = 0.3  # random bits give 2/3
_WRONG_TYPE_RISE = 10.0  # in power, when integers are read with the wrong sign or byte order
_FLOAT_LEVELS = (1e-9, 1e5)  # under a fifth of random bit patterns, read as floats, are within these

_CONVERT = "Save the samples alone, with NumPy's save or as raw I and Q."
_OTHER_KINDS = {
    rb"version https://git-lfs": "only a Git LFS pointer. Fetch the samples with: git lfs pull",
    rb"\x1f\x8b\x08|PK\x03\x04|BZh\d1AY|\xfd7zXZ|\x28\xb5\x2f\xfd|7z\xbc\xaf": "compressed. Unpack it first.",
    rb"MATLAB \d|\x89HDF": f"a MATLAB or HDF5 file. {_CONVERT}",
    rb'\s*\{\s*"[ -~\s]{8}': "JSON. If that is SigMF metadata, end its name in .sigmf-meta.",
    rb"(?i)\s*<(!doctype )?html": "a web page. Download the samples again.",
    rb"([ -~\t\r]*\n)?(?=.*\d.*\n)[-+.,;()\deEij\s]{128}": f"a table of numbers as text. {_CONVERT}",
}


def check_is_samples(data: Stored) -> None:
    """Any bytes can be read as integers, so a file of another kind would quietly give no signals."""
    head = data.read(0, min(data.size, 512)).tobytes()
    for signature, kind in _OTHER_KINDS.items():
        if re.match(signature, head):
            raise InputError(f"the data is not samples, but is {kind}")


def type_doubts(layout: Layout) -> list[str]:
    """Integers of the wrong type look like loud noise. So can right ones, which is why this only warns."""
    stated = layout.format
    count = min(_PROBE_SAMPLES, layout.sample_count)
    if stated.is_float or count < _PROBE_SAMPLES // 4:
        return []
    raw = layout.frames(0, count)

    def power(name: str) -> float:
        return float(np.var(parse_format(name).decode(raw.copy())))

    if (loudness := power(stated.name)) < _WRONG_TYPE_POWER:
        return []
    others = [stated.name.translate(str.maketrans(*swap)) for swap in (("iu", "ui"), ("lb", "bl"))]
    fitting = [name for name in others if _WRONG_TYPE_RISE * power(name) < loudness]
    floats = np.abs(raw[: len(raw) // 4 * 4].view("<f4"))
    if np.mean((floats > _FLOAT_LEVELS[0]) & (floats < _FLOAT_LEVELS[1])) > 0.95:
        fitting = ["cf32_le"]
    return [
        f"the samples are near full scale as {stated.name}, and look more like {name}. If so, give --format {name}"
        for name in fitting[:1]
    ]


def check_plausible(layout: Layout, metadata: Metadata, channel: int) -> None:
    if not layout.format.is_float or not layout.sample_count:
        return
    levels = _probe_levels(layout, channel)
    is_absurd = np.mean(levels > _ABSURD_LEVEL) > _ABSURD_SHARE
    low, top = (levels[1::2], levels[::2]) if layout.format.name == "cf32_be" else (levels[::2], levels[1::2])
    fits_doubles = layout.format.name.startswith("cf32") and 0 < top.max() < _DOUBLE_TOP_LIMIT
    # Doubles that hold whole numbers have empty low halves, which alone could be a dead I channel.
    if fits_doubles and (is_absurd or (not low.any() and 2 * _annotated_length(metadata) == layout.sample_count)):
        doubles = layout.format.name.replace("32", "64")
        raise InputError(
            f"the samples make no sense as {layout.format.name}, but do as doubles. Read it with --format {doubles}."
        )
    if is_absurd:
        raise InputError(
            f"the samples make no sense as {layout.format.name}: many exceed {_ABSURD_LEVEL:g}. "
            "Give their true type and byte order with --format."
        )


def _probe_levels(layout: Layout, channel: int) -> Floats:
    """The size of each I and Q at the start or, where that is silent, in the middle."""
    count = min(_PROBE_SAMPLES, layout.sample_count)
    for start in (0, (layout.sample_count - count) // 2):
        values = layout.read(start, count, channel).view(np.float32)
        levels = np.abs(np.where(np.isfinite(values), values, 0))
        if levels.any():
            break
    return levels


def _annotated_length(metadata: Metadata) -> float:
    ends = (
        (to_number(fields.get(keys.SAMPLE_START_KEY)) or 0) + (to_number(fields.get(keys.SAMPLE_COUNT_KEY)) or 0)
        for fields in metadata.annotations
    )
    return max(ends, default=0)
