"""Catches samples that are declared as floats but are something else."""

import numpy as np
from sigmf import keys

from ..arrays import Floats
from .faults import InputError
from .layout import Layout
from .metadata import Metadata, to_number

FAINTEST_DBFS = -90.0  # about one step of a 16-bit converter
_PROBE_SAMPLES = 4096
_ABSURD_LEVEL = 1e15  # far above any ADC's counts; over a quarter of random bit patterns exceed it
_ABSURD_SHARE = 0.02  # a few damaged samples are no reason to refuse a file
_DOUBLE_TOP_LIMIT = 1e3  # the top half of any double up to 1e21, read as a float, is below this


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
