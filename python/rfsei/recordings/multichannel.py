"""All the channels of a recording, from one interleaved file or from a collection with a file for each."""

from dataclasses import dataclass, field, fields, replace
from pathlib import Path

import numpy as np

from ..arrays import Samples
from ..errors import SettingError
from ..files import PathLike
from ..sensing.array.antennas import MOST_CHANNELS, Antennas
from ..sensing.array.calibration import Calibration
from ..sensing.array.geometry import Geometry
from .faults import InputError, about
from .locate import collection_fields, collection_members, is_collection, locate
from .metadata import whole_number
from .opening import count_channels, open_recording
from .recording import Recording
from .spatial import GEOMETRY_KEY, INDEX_KEY, phase_offset, stated_geometry, states_geometry


@dataclass(frozen=True, eq=False, kw_only=True)
class ArrayRecording(Recording):
    """Made by `open_array`. What it reads has a column for each antenna; its annotations are channel 0's."""

    antennas: Antennas
    members: tuple[Recording, ...] = field(default=(), repr=False)  # of a collection
    turns: tuple[complex, ...] = field(default=(), repr=False)  # that take out the members' stated phase offsets

    @property
    def channels(self) -> int:
        return self.antennas.channels

    def read(self, start: int, count: int) -> Samples:
        if not self.members:
            return self._read(start, count, None)
        count = min(count, max(self.sample_count - start, 0))
        parts = zip(self.members, self.turns, strict=True)
        return np.stack([member.read(start, count) * np.complex64(turn) for member, turn in parts], 1)

    def warnings(self) -> list[str]:
        others = (warning for member in self.members for warning in member.warnings())
        return list(dict.fromkeys([*super().warnings(), *others]))


def open_array(
    path: PathLike,
    *,
    geometry: Geometry | None = None,
    calibration: Calibration | None = None,
    bearings: bool = True,
    rate: float | None = None,
    sample_format: str | None = None,
    frequency: float | None = None,
) -> ArrayRecording:
    """Open every channel. `geometry` overrides the metadata's; without `bearings`, neither is used."""
    count = count_channels(path)
    with about(path):
        if count > MOST_CHANNELS:
            raise InputError(
                f"has {count} channels, over an array's limit of {MOST_CHANNELS}. Scan one with --channel."
            )
        has_members = is_collection(Path(path))
        files = [
            open_recording(path, rate=rate, sample_format=sample_format, frequency=frequency, channel=channel)
            for channel in range(count if has_members else 1)
        ]
        files = _in_order(files)
        if bearings and geometry is None:
            collection = collection_fields(Path(path)) if has_members else {}
            geometry = stated_geometry([file.source.metadata for file in files], collection, count)
        try:
            antennas = Antennas(count, geometry if bearings else None, calibration)
            if antennas.geometry:
                antennas.geometry.check_width(max((each.frequency_hz or 0 for each in files[0].segments), default=0))
        except SettingError as error:
            raise InputError(str(error)) from error
        if files[0].is_real:
            raise InputError("has real samples, whose phases tell no direction. Scan one channel with --channel N.")
        first = _common_part(files)
        turns = [np.exp(-1j * phase_offset(file.source.metadata)) for file in files if has_members]
    shared = {each.name: getattr(first, each.name) for each in fields(first)}
    return ArrayRecording(**shared, antennas=antennas, members=tuple(files) * has_members, turns=tuple(turns))


def states_array(path: PathLike) -> bool:
    """Say whether a recording has several channels, and says where their antennas are."""
    if count_channels(path) == 1:
        return False
    with about(path):
        if not is_collection(Path(path)):
            return states_geometry(locate(Path(path)).metadata)
        first = collection_members(Path(path))[0]
        return bool(collection_fields(Path(path)).get(GEOMETRY_KEY)) or states_geometry(locate(first).metadata)


def _in_order(files: list[Recording]) -> list[Recording]:
    """Go by the files' own channel numbers, if they have different ones."""
    indices = [whole_number(file.source.metadata.globals, INDEX_KEY) for file in files]
    if len(set(indices)) == 1:
        return files
    if len(set(indices)) < len(files):
        raise InputError(f"its recordings have the {INDEX_KEY} values {indices}. Give each a different one.")
    return [files[place] for place in np.argsort(indices)]


def _common_part(files: list[Recording]) -> Recording:
    """Return the first file, cut to the length of the shortest."""
    first, count = files[0], min(file.sample_count for file in files)

    def tunings(file: Recording) -> list[tuple[int, float | None]]:
        return [(each.sample_start, each.frequency_hz) for each in file.segments if each.sample_start < max(count, 1)]

    for file in files:
        if file.sample_rate != first.sample_rate or tunings(file) != tunings(first):
            raise InputError(
                f"{file.source.meta_path.name} and {first.source.meta_path.name} differ in rate, frequency or "
                "captures, so they are not one array's. Correct them, or scan one with --channel N."
            )
    if all(file.sample_count == count for file in files):
        return first
    *whole, last = first.segments[: len(tunings(first))]
    note = f"its recordings differ in length, so only the first {count:,} samples of each are used"
    segments = (*whole, replace(last, sample_count=count - last.sample_start))
    return replace(first, segments=segments, notes=(*first.notes, note))
