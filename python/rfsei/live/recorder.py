"""Recording a radio: all of its stream, or only its bursts."""

from collections.abc import Iterable, Iterator
from contextlib import closing
from dataclasses import replace
from pathlib import Path

from sigmf import keys

from ..engine import Scanner
from ..errors import RfseiError, SettingError, require_choice
from ..radios import Chunk, RadioSettings
from ..record import UNKNOWN, Record
from ..recordings import open_recording
from ..recordings.live_writing import LiveWriter
from ..recordings.metadata import Fields
from ..recordings.writing import check_pair_writable, pair_paths
from ..scan import Scan
from ..sensing.sensor import Sensor
from ..sensing.settings import DetectorSettings
from ..standards import PACKAGES, standard
from .bursts import BurstSieve, Kept
from .receiver import Receiver
from .scanning import LiveScan

LONGEST_NAME = 20  # SigMF's advice for core:label
MOST_BURSTS = 100_000  # their metadata is then about 100 MB
STEADY_SHARE = 0.98  # of a segment; a signal that fills this much has no edges in it


class Recorder:
    """Refuses at once, before the radio is opened, what it could not write."""

    def __init__(
        self,
        path: Path,
        settings: RadioSettings,
        *,
        bursts: bool = False,
        emitter: str | None = None,
        only: str | None = None,
        overwrite: bool = False,
    ) -> None:
        self._emitter = None if emitter is None else _checked_name(emitter)
        if only is not None:
            require_choice("only", only, [*(label for label in PACKAGES if not standard(label).periodic), UNKNOWN])
            if not bursts and not emitter:
                raise SettingError("--only chooses among bursts. Add --bursts or --emitter.")
        _check_target(path, settings.radio, overwrite)
        self._path, self._overwrite, self._bursts_only, self._only = path, overwrite, bursts, only
        self._bursts = self._too_long = 0
        self._new_rate: float | None = None

    def record(self, receiver: Receiver) -> None:
        radio = receiver.radio
        self._rate = radio.sample_rate
        description = ("Bursts" if self._bursts_only else "A capture") + (
            f" of {self._emitter}" if self._emitter else ""
        )
        self._writer = LiveWriter(
            self._path,
            radio.sample_rate,
            radio.frequency_hz,
            description,
            overwrite=self._overwrite,
            channels=radio.channels,
            fields={keys.HW_KEY: radio.description},
        )
        with self._writer:
            if self._bursts_only:
                self._record_bursts(receiver)
            else:
                for chunk in filter(None, self._at_one_rate(receiver)):
                    self._write(chunk)

    def label(self) -> None:
        """Scan a whole capture for its bursts. It is done afterwards, so that scanning cannot cost it a sample."""
        if not self._writer.sample_count:
            return
        recording = open_recording(self._writer.path, channel=0)
        lengths = {segment.sample_start: segment.sample_count for segment in recording.segments}
        try:
            for record in Scan(recording).records():
                if self._is_wanted(record, lengths.get(record.sample_start)):
                    self._annotate(record, record.sample_start)
        finally:
            self._writer.flush()

    def raise_error(self) -> None:
        """Raise what cut the recording short, if it was a change of rate."""
        if self._new_rate:
            raise RfseiError(
                f"{self._writer.path}: ends where the rate changed to {self._new_rate:g} S/s, because a recording "
                "has only one. Start another."
            )

    def summary(self) -> str:
        bursts = f", with {self._bursts:,} bursts" if self._bursts_only or self._emitter else ""
        long = f" Left out {self._too_long:,} signals that were too long to hold." if self._too_long else ""
        return f"Wrote {self._writer.sample_count / self._rate:.6g} s to {self._writer.path}{bursts}.{long}"

    def _at_one_rate(self, receiver: Receiver) -> Iterator[Chunk | None]:
        for chunk in receiver.backlog:
            if chunk and chunk.sample_rate != self._rate:
                self._new_rate = chunk.sample_rate
                return
            self._writer.keep_up()
            yield chunk

    def _record_bursts(self, receiver: Receiver) -> None:
        settings = DetectorSettings(self._rate)
        sieve, start, stop = BurstSieve(settings, receiver.radio.channels), 0, 0

        def want(records: Iterable[Record]) -> None:
            sieve.want(
                record
                for record in records
                if self._is_wanted(record, stop - start if record.sample_start == start else None)
            )

        with closing(Scanner(Sensor(settings))) as scanner:
            scan = LiveScan(scanner, settings, lambda: receiver.backlog.is_filling)
            for chunk in self._at_one_rate(receiver):
                if chunk is not None and chunk.starts_segment:
                    want(scan.finish())
                    self._keep(sieve.release(everything=True))
                    start = chunk.tuning.position
                if chunk:
                    sieve.hold(chunk)
                    stop = chunk.tuning.position + len(chunk)
                want(scan.take(chunk and _first_channel(chunk)))
                self._keep(sieve.release())
            want(scan.finish())
            self._keep(sieve.release(everything=True))
        self._too_long = sieve.too_long

    def _is_wanted(self, record: Record, segment_length: int | None) -> bool:
        """`segment_length` is given if the signal was on from the segment's first sample."""
        is_cell = record.label in PACKAGES and standard(record.label).periodic
        is_steady = segment_length is not None and record.sample_count >= STEADY_SHARE * segment_length
        return record.state == "closed" and not is_cell and not is_steady and self._only in (None, record.label)

    def _keep(self, parts: Iterable[Kept]) -> None:
        for part in parts:
            shift = self._writer.sample_count - part.chunk.tuning.position
            self._write(part.chunk)
            for record in part.records:
                self._annotate(record, record.sample_start + shift)

    def _write(self, chunk: Chunk) -> None:
        if chunk.starts_segment:
            self._writer.start_at(chunk.tuning, global_index=chunk.tuning.position)
        self._writer.append(chunk.samples)

    def _annotate(self, record: Record, start: int) -> None:
        if self._bursts >= MOST_BURSTS:
            raise RfseiError(f"{self._writer.path}: is full at {MOST_BURSTS:,} bursts. Start another recording.")
        self._bursts += 1
        if self._emitter:
            self._writer.add_annotations([_emitter_annotation(record, start, self._emitter)])
        else:
            self._writer.add_records([replace(record, sample_start=start)])


def _first_channel(chunk: Chunk) -> Chunk:
    return chunk if chunk.samples.ndim == 1 else replace(chunk, samples=chunk.samples[:, 0].copy())


def _emitter_annotation(record: Record, start: int, emitter: str) -> Fields:
    """It is the user's word and not a scan's, so a later `rfsei scan --annotate` leaves it be."""
    centre_hz = record.offset_hz if record.frequency_hz is None else record.frequency_hz
    return {
        keys.SAMPLE_START_KEY: start,
        keys.SAMPLE_COUNT_KEY: record.sample_count,
        keys.FREQ_LOWER_EDGE_KEY: centre_hz - record.bandwidth_hz / 2,
        keys.FREQ_UPPER_EDGE_KEY: centre_hz + record.bandwidth_hz / 2,
        keys.LABEL_KEY: emitter,
        keys.COMMENT_KEY: f"{record.label}, SNR {record.snr_db:.0f} dB",
    }


def _checked_name(emitter: str) -> str:
    name = emitter.strip()
    if not 0 < len(name) <= LONGEST_NAME or not name.isprintable() or name.lower() == UNKNOWN:
        raise SettingError(
            f"emitter is {emitter!r}, but must be a name of 1 to {LONGEST_NAME} characters, not {UNKNOWN!r}"
        )
    return name


def _check_target(path: Path, radio: str, overwrite: bool) -> None:
    check_pair_writable(path, overwrite)
    pair = pair_paths(path)
    names = [*pair, pair[0].with_suffix("")]
    if any(map(Path.exists, pair)) and Path(radio).resolve() in map(Path.resolve, names):
        raise RfseiError(f"{pair[0]}: is the recording that is being played. Choose another name.")
