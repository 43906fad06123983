"""Writing an export as its bursts come. It appears under its name only when it is whole."""

import json
import math
import os
import shutil
from collections import Counter
from collections.abc import Collection, Mapping, Sequence
from dataclasses import asdict, dataclass, field
from pathlib import Path
from typing import Self

import numpy as np
from numpy.typing import ArrayLike, NDArray

from ..arrays import Integers, Mask, Samples, inner
from ..errors import RfseiError, SettingError, require_choice, require_range
from ..files import PathLike, exists_error, writing_errors
from ..record import UNKNOWN
from .channel import Channel
from .dataset import BURSTS, DESCRIPTION, FORMAT_VERSION, FRAMES, PLACE_FIELDS, REMAINDERS, SPLITS, Dataset, is_export
from .features import FEWEST_SAMPLES
from .growing import GrowingArray
from .parts import FRAME_LENGTHS, Part
from .splitting import Splitter

MOST_VALUES = 100_000  # in one column
TABLE_CHUNK = 1 << 14
BY_BURST = "burst"
TOO_SHORT = "are too short, or have none of the part that is kept"
SILENT = "hold only zeros, or NaN"
NOT_A_RADIO = f"are labelled {UNKNOWN!r}"


@dataclass(frozen=True, kw_only=True)
class Layout:
    frame_length: int = 128
    part: Part = field(default_factory=Part)
    split_by: str = "recording"  # a column, or "burst"
    hold_out: Collection[str] = ()  # its values to test on; by default, the last tenth

    def __post_init__(self) -> None:
        require_range("frame_length", self.frame_length, *FRAME_LENGTHS)


@dataclass(frozen=True)
class Summary:
    frames: int
    emitters: int
    bursts: list[int]  # in each split
    held_out_by: str | None
    warnings: list[str]


class DatasetWriter:
    def __init__(
        self, path: PathLike, channel: Channel, columns: Sequence[str], layout: Layout, overwrite: bool = False
    ) -> None:
        self.path, self.channel, self.layout, self._overwrite = Path(path), channel, layout, overwrite
        self._values: dict[str, dict[str, int]] = {name: {} for name in ("emitter", *columns)}
        self.columns = list(self._values)
        self._group = layout.split_by if layout.split_by != BY_BURST or BY_BURST in columns else "emitter"
        require_choice("--split-by", self._group, [*self._values, BY_BURST])
        if reserved := {"split", *dict(PLACE_FIELDS)} & set(columns):
            raise SettingError(f"a column is named {reserved.pop()!r}, which the export needs. Choose another name.")
        self._row = np.dtype([*PLACE_FIELDS, *((name, "<i4") for name in ("split", *self._values))])
        self._counts = Counter[tuple[int, int]]()
        self.passed_over = Counter[str]()
        self._target = Path(os.path.realpath(path))
        self._draft = self._target.with_name(f".rfsei-{os.urandom(6).hex()}")
        with writing_errors(path):
            self._check_target()
            self._draft.mkdir(parents=True)
            self._frames = GrowingArray(self._draft / FRAMES, "<c8", (layout.frame_length,))
            self._remainders = GrowingArray(self._draft / REMAINDERS, "<c8")
            self._table = GrowingArray(self._draft / BURSTS, self._row)

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *exception: object) -> None:
        self.discard()

    def add(
        self,
        bursts: Samples | Sequence[Samples],
        labels: Mapping[str, ArrayLike],
        snr_db: ArrayLike = math.nan,
        position: int = 0,
    ) -> int:
        """Add [burst, sample] or a list of any lengths, and return how many were usable.

        They begin at `position` in their bursts. A label or the SNR has one value for all, or one for each.
        """
        first, last = self.layout.part.span
        texts = {name: np.full(len(bursts), np.asarray(labels.get(name, ""), str)) for name in self._values}
        blocks = [bursts] if isinstance(bursts, np.ndarray) else [burst[None] for burst in bursts]
        blocks = [block[:, first - position : last - position] for block in blocks]
        lengths = np.repeat([block.shape[1] for block in blocks], [len(block) for block in blocks])
        kept = self._usable(blocks, lengths, texts["emitter"])
        if not kept.any():
            return 0
        rows = self._placed(lengths[kept])
        rows["position"], rows["snr_db"] = first, np.full(len(kept), snr_db)[kept]
        for name, values in texts.items():
            rows[name] = self._codes(name, values[kept])
        self._counts.update(zip(rows["emitter"].tolist(), rows[self._group].tolist(), strict=True))
        with writing_errors(self.path):
            for block, own in zip(blocks, kept.reshape(len(blocks), -1), strict=True):
                self._append_samples(block if own.all() else block[own])
            self._table.append(rows)
        return len(rows)

    def add_dataset(self, data: Dataset, given: Mapping[str, str] | None = None) -> None:
        """Add the bursts of another export, with its labels unless others are given."""
        channel, (first, last) = data.export.channel, self.layout.part.span
        if channel.sample_rate != self.channel.sample_rate or data.span[0] > first or data.span[1] < last:
            raise RfseiError(
                f"{data.export.path}: has another sample rate, or another part of each burst, so it cannot be "
                "joined with the rest. Export all from their recordings."
            )
        columns = {name: data.column(name) for name in self.columns if name in data.export.columns}
        for number, (burst, snr_db) in enumerate(zip(data, data.column("snr_db"), strict=True)):
            labels = {name: values[number] for name, values in columns.items()} | dict(given or {})
            retuned = self.channel.retune(burst, channel.sample_rate, channel.frequency_hz)
            self.add(retuned[None], labels, snr_db, data.span[0])

    def notes(self) -> list[str]:
        return [f"{count} unused burst(s) {why}" for why, count in self.passed_over.items() if count]

    def finish(self) -> Summary:
        if not self._table.count:
            reasons = "".join(f"; {note}" for note in self.notes())
            raise RfseiError(f"There are no bursts to export{reasons}. Label some with their radio's name.")
        if self._group not in ("emitter", "recording") and len(self._values[self._group]) < 2:
            raise SettingError(f"--split-by is {self._group!r}, but all the bursts have the same one, or none")
        splitter = Splitter(self._counts, list(self._values[self._group]), self.layout.hold_out)
        held_out_by = self._group if splitter.is_by_group and self._group != BY_BURST else None
        bursts = np.zeros(len(SPLITS), int)
        description = {
            "format_version": FORMAT_VERSION,
            "channel": asdict(self.channel),
            "frame_length": self.layout.frame_length,
            "span": self.layout.part.span,
            "held_out_by": held_out_by,
            "columns": {"split": SPLITS, **{name: list(values) for name, values in self._values.items()}},
        }
        with writing_errors(self.path):
            for start in range(0, self._table.count, TABLE_CHUNK):
                rows = self._table.read(start, TABLE_CHUNK)
                rows["split"] = splitter.next_splits(rows["emitter"], rows[self._group])
                bursts += np.bincount(rows["split"], minlength=len(SPLITS))
                self._table.overwrite(start, rows)
            for array in (self._frames, self._remainders, self._table):
                array.finish()
            (self._draft / DESCRIPTION).write_text(json.dumps(description, indent=1))
            self._publish()
        return Summary(self._frames.count, len(self._values["emitter"]), bursts.tolist(), held_out_by, self.notes())

    def discard(self) -> None:
        for array in (self._frames, self._remainders, self._table):
            array.file.close()
        shutil.rmtree(self._draft, ignore_errors=True)

    def _usable(self, blocks: list[Samples], lengths: Integers, emitters: NDArray[np.str_]) -> Mask:
        with np.errstate(all="ignore"):
            energy = np.concatenate([inner(block, block).real for block in blocks])
        long = lengths >= min(FEWEST_SAMPLES, self.layout.frame_length)
        sound, named = long & np.isfinite(energy) & (energy > 0), (emitters != UNKNOWN) & (emitters != "")
        for why, unused in ((TOO_SHORT, ~long), (SILENT, long & ~sound), (NOT_A_RADIO, sound & ~named)):
            self.passed_over[why] += int(np.count_nonzero(unused))
        return sound & named

    def _placed(self, lengths: Integers) -> NDArray[np.void]:
        """Return the rows of bursts that will be appended next."""
        rows, (whole, rest) = np.zeros(len(lengths), self._row), np.divmod(lengths, self.layout.frame_length)
        rows["first_frame"] = self._frames.count + whole.cumsum() - whole
        rows["first_remainder"] = self._remainders.count + rest.cumsum() - rest
        rows["sample_count"] = lengths
        return rows

    def _append_samples(self, bursts: Samples) -> None:
        whole = bursts.shape[1] // self.layout.frame_length * self.layout.frame_length
        self._frames.append(bursts[:, :whole].reshape(-1, self.layout.frame_length))
        self._remainders.append(bursts[:, whole:].ravel())

    def _codes(self, name: str, texts: NDArray[np.str_]) -> Integers:
        known = self._values[name]
        codes = np.array([known.setdefault(text, len(known)) for text in texts.tolist()])
        if name == "emitter" and (bad := [text for text in set(texts.tolist()) if not text.isprintable()]):
            raise RfseiError(f"An emitter is named {bad[0][:80]!r}, but a name must be one line with no control codes.")
        if len(known) > MOST_VALUES:
            raise RfseiError(f"The column {name!r} has over {MOST_VALUES} different values. Leave it out.")
        return codes

    def _check_target(self) -> None:
        if is_export(self._target) and not self._overwrite:
            raise exists_error(self.path)
        if self._target.exists() and not is_export(self._target) and any(self._target.iterdir()):
            raise RfseiError(f"{self.path}: holds files that are not an export. Give a new or empty folder.")

    def _publish(self) -> None:
        """The description goes last, so a mix of old and new files is never taken for an export."""
        self._check_target()
        self._target.mkdir(exist_ok=True)
        (self._target / DESCRIPTION).unlink(missing_ok=True)
        for name in (FRAMES, REMAINDERS, BURSTS, DESCRIPTION):
            shutil.move(self._draft / name, self._target / name)
