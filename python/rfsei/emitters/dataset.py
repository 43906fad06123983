"""An export, and selections of its bursts. docs/emitters.md describes the files."""

import hashlib
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from pathlib import Path
from typing import Any, Self

import numpy as np
from numpy.typing import NDArray

from ..arrays import Integers, Mask, Samples
from ..errors import RfseiError, require_choice
from ..files import PathLike
from ..recordings.faults import about
from ..recordings.metadata import load_json
from ..recordings.storage import stored_file
from .channel import Channel
from .parts import Part

FORMAT_VERSION = 2  # the first one's channel keeps no skirts
DESCRIPTION, FRAMES, REMAINDERS, BURSTS = "export.json", "frames.npy", "remainders.npy", "bursts.npy"
SPLITS = ("train", "validation", "test")
PLACE_FIELDS = [
    *((name, "<i8") for name in ("first_frame", "first_remainder", "sample_count", "position")),
    ("snr_db", "<f4"),
]
STRETCH_FRAMES = 31  # taken from each burst when the frames are limited, if there are bursts enough


def is_export(path: PathLike) -> bool:
    return Path(path, DESCRIPTION).is_file()


@dataclass(frozen=True, eq=False)
class Export:
    path: Path
    channel: Channel
    frame_length: int
    span: tuple[int, int]
    columns: dict[str, list[str]]  # the values that the table's numbers stand for
    held_out_by: str | None  # None where test bursts share a recording with training bursts
    frames: Samples
    remainders: Samples
    table: NDArray[np.void]


@dataclass(frozen=True, eq=False)
class Dataset:
    """Bursts are numbered from 0 within the selection. Samples stay on disk until they are used."""

    export: Export
    bursts: Integers  # their rows in the export
    span: tuple[int, int]  # the part of each that is kept, in samples from the burst's start
    lengths: Integers

    @classmethod
    def open(cls, path: PathLike) -> Self:
        export = _read_export(Path(path))
        return cls(export, np.arange(len(export.table)), export.span, np.array(export.table["sample_count"]))

    def __len__(self) -> int:
        return len(self.bursts)

    @property
    def frame_length(self) -> int:
        return self.export.frame_length

    @cached_property
    def frame_counts(self) -> Integers:
        return self.lengths // self.frame_length

    @cached_property
    def emitters(self) -> tuple[str, ...]:
        return tuple(sorted(self.export.columns["emitter"][code] for code in np.unique(self._codes("emitter"))))

    def labels(self, emitters: Sequence[str]) -> Integers:
        """Return each burst's place in `emitters`, or -1."""
        places = {name: place for place, name in enumerate(emitters)}
        return np.array([places.get(name, -1) for name in self.export.columns["emitter"]])[self._codes("emitter")]

    def column(self, name: str) -> NDArray[Any]:
        """Return text for a label column. `snr_db` is the recording's own, over the whole channel, or NaN."""
        if name == "snr_db":
            return self.export.table[name][self.bursts]
        codes = self._codes(name)
        return np.array(self.export.columns[name], object)[codes]

    def where(self, **wanted: str | Sequence[str]) -> Self:
        """Keep the bursts with these values, such as `split="test", receiver=["rx0", "rx1"]`."""
        kept = np.ones(len(self), bool)
        for name, values in wanted.items():
            codes, choices = self._codes(name), {values} if isinstance(values, str) else set(values)
            kept &= np.array([value in choices for value in self.export.columns[name]])[codes]
        return self.select(kept)

    def select(self, kept: Mask | Integers) -> Self:
        return replace(self, bursts=self.bursts[kept], lengths=self.lengths[kept])

    def part(self, part: Part | str) -> Self:
        """Keep only the "transient", "preamble" or "bulk" of each burst, or "all"."""
        return self.within((Part(part) if isinstance(part, str) else part).span)

    def within(self, span: tuple[int, int]) -> Self:
        first, last = max(span[0], self.span[0]), min(span[1], self.span[1])
        lengths = np.minimum(self.span[0] + self.lengths, last) - first
        return replace(self, span=(first, last), lengths=lengths).select(lengths > 0)

    def thinned(self, most: int) -> Self:
        """Keep about that many bursts at most, alike in number for every emitter and spread over the data."""
        if len(self) <= most:
            return self
        each = max(most // len(self.emitters), 2)
        return self.select(np.unique([own[np.arange(each) * len(own) // each] for own in self._by_emitter()]))

    def limited(self, frames_per_emitter: int) -> Self:
        """Keep that many frames of each emitter, as even stretches from the starts of bursts spread over the data."""
        counts = np.zeros(len(self), int)
        for bursts in self._by_emitter():
            if len(own := bursts[self.frame_counts[bursts] > 0]):
                stretch = min(STRETCH_FRAMES, np.median(self.frame_counts[own]))
                wanted = min(max(round(frames_per_emitter / stretch), 1), len(own))
                chosen = own[np.arange(wanted) * len(own) // wanted]
                counts[chosen] = np.diff(np.arange(wanted + 1) * frames_per_emitter // wanted)
        lengths = np.minimum(counts, self.frame_counts) * self.frame_length
        return replace(self, lengths=lengths).select(lengths > 0)

    def samples(self, burst: int) -> Samples:
        first_frame, first_remainder, count = self.export.table[self.bursts[burst]].item()[:3]
        start = self.span[0] - self.export.span[0]
        stop = start + int(self.lengths[burst])
        whole, rest = divmod(count, self.frame_length)
        framed = self.export.frames[first_frame : first_frame + whole].ravel()
        if stop > len(framed):
            framed = np.concatenate((framed, self.export.remainders[first_remainder : first_remainder + rest]))
        return framed[start:stop]

    def frames(self, burst: int) -> Samples:
        """Return the whole frames of a burst, as [frame, sample]."""
        return self.samples(burst)[: self.frame_counts[burst] * self.frame_length].reshape(-1, self.frame_length)

    def __iter__(self) -> Iterator[Samples]:
        return map(self.samples, range(len(self)))

    def digest(self) -> str:
        """Identify the selection by its layout, its labels and a sample of its contents."""
        digest = hashlib.sha256(repr((self.emitters, self.frame_length, self.span)).encode())
        probes = (self.samples(burst)[:256] for burst in range(0, len(self), 1 + len(self) // 256))
        for values in (self.bursts, self.lengths, self._codes("emitter"), self._codes("split"), *probes):
            digest.update(values.tobytes())
        return digest.hexdigest()

    def _by_emitter(self) -> list[Integers]:
        codes = self._codes("emitter")
        order = np.argsort(codes, kind="stable")
        return np.split(order, np.flatnonzero(np.diff(codes[order])) + 1)

    def _codes(self, name: str) -> Integers:
        require_choice("the column", name, list(self.export.columns))
        return self.export.table[name][self.bursts]


def _read_export(path: Path) -> Export:
    if not is_export(path):
        raise RfseiError(f"{path}: is not an export, as it has no {DESCRIPTION}. Make one with `rfsei export`.")
    with about(path / DESCRIPTION):
        fields = load_json(stored_file(path / DESCRIPTION))
    if (version := fields.get("format_version")) not in range(1, FORMAT_VERSION + 1):
        raise RfseiError(
            f"{path}: is an export of format {version!r}, and this gr-rfsei reads up to {FORMAT_VERSION}. "
            "Update gr-rfsei, or export again."
        )
    try:
        arrays = (np.asarray(np.load(path / name, "r", allow_pickle=False)) for name in (FRAMES, REMAINDERS, BURSTS))
        channel, columns = Channel(**fields["channel"]), fields["columns"]
        export = Export(
            path, channel, fields["frame_length"], tuple(fields["span"]), columns, fields["held_out_by"], *arrays
        )
        _check_consistent(export)
    except (OSError, EOFError, KeyError, TypeError, ValueError) as error:
        raise RfseiError(f"{path}: is a damaged export ({error}). Export again.") from error
    return export


def _check_consistent(export: Export) -> None:
    table, frames = export.table, export.frames
    if not all(type(size) is int for size in (export.frame_length, *export.span)) or export.frame_length < 1:
        raise ValueError("its frame length and span are not whole numbers")
    Part.spanning(*export.span)
    ends = table["first_frame"] + table["sample_count"] // export.frame_length
    if frames.dtype != np.complex64 or frames.shape != (ends.max(initial=0), export.frame_length):
        raise ValueError(f"{FRAMES} does not match {BURSTS}")
    for name in {"emitter", "split", *export.columns}:
        values = export.columns[name]
        if table[name].max(initial=-1) >= len(values):
            raise ValueError(f"{DESCRIPTION} lacks values of {name}")
        if not all(isinstance(value, str) for value in values) or len({*values}) < len(values):
            raise ValueError(f"the values of {name} in {DESCRIPTION} are not distinct texts")
