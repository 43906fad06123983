"""The bursts that a recording's annotations mark, or else that the detector finds."""

import math
from collections.abc import Sequence
from dataclasses import dataclass, field, replace
from datetime import timedelta
from itertools import groupby
from typing import NamedTuple, Self

import numpy as np

from ..arrays import Floats, Samples
from ..classify.hybrid import Analyser
from ..defaults import Mode
from ..dsp.levels import mean_power, to_db
from ..record import Record, iso_time
from ..recordings import Recording, Segment
from ..recordings.extension import RECORD_KEY
from ..recordings.labels import read_marks
from ..recordings.metadata import Fields
from ..scan import Scan
from ..sensing.clipping import clipped_share
from ..sensing.grouping import DEPTH
from .channel import Band, band_of
from .spectra import power_spectra, power_spectrum

QUIET_SAMPLES = 512  # before a burst, in which its noise is measured
MEASURED_SAMPLES = 1 << 13
BINS = 64
MOST_PIECES, TOGETHER = 12, 0.5  # of one burst; the share of their time in common, as a narrow one is timed roughly
FLOOR_QUANTILE = 0.1


class Heard(NamedTuple):
    quiet: Samples  # what came before the burst
    samples: Samples


@dataclass(frozen=True, eq=False)
class Mark:
    name: str  # of the radio, or "" if it has none
    start: int
    stop: int
    band_hz: Band | None = None
    fields: Fields = field(default_factory=dict)

    @classmethod
    def of(cls, record: Record) -> Self:
        return cls("", record.sample_start, record.sample_start + record.sample_count, band_of(record))

    def segment(self, recording: Recording) -> Segment:
        return next(segment for segment in reversed(recording.segments) if segment.sample_start <= self.start)

    def read(self, recording: Recording, most: int) -> Samples:
        return recording.read(self.start, min(self.stop - self.start, most))

    def heard(self, recording: Recording, most: int) -> Heard:
        lead = QUIET_SAMPLES if self.start >= QUIET_SAMPLES else 0
        samples = recording.read(self.start - lead, lead + min(self.stop - self.start, most))
        return Heard(samples[:lead], samples[lead:])


def annotated(recording: Recording) -> list[Mark]:
    """A label that a scan wrote names a standard, not a radio."""
    marks = []
    for label in read_marks(recording):
        record = label.fields.get(RECORD_KEY)
        name = "" if isinstance(record, dict) and record.get("label") == label.name else label.name
        span = max(label.start, 0), min(label.stop, recording.sample_count)
        marks.append(Mark(name, *span, label.band_hz, label.fields))
    return sorted(marks, key=lambda mark: mark.start)


def detected(recording: Recording) -> list[Mark]:
    """The detector may report a strong burst's spectral lines apart, so each is joined to the widest piece."""
    records = sorted(Scan(recording, Analyser(Mode.EXPERT)).records(), key=lambda record: record.sample_start)
    marks: dict[int, Mark] = {}
    for place in sorted(range(len(records)), key=lambda place: -records[place].bandwidth_hz):
        piece, nearby = Mark.of(records[place]), range(place - MOST_PIECES, place + MOST_PIECES)
        owner = next((other for other in nearby if other in marks and _is_part(piece, marks[other])), place)
        whole = marks.get(owner, piece)
        edges = (*(whole.band_hz or ()), *(piece.band_hz or ()))
        marks[owner] = replace(whole, band_hz=(min(edges), max(edges)))
    return [marks[place] for place in sorted(marks)]


def are_simultaneous(first: Mark, second: Mark) -> bool:
    shared = min(first.stop, second.stop) - max(first.start, second.start)
    return shared > TOGETHER * max(first.stop - first.start, second.stop - second.start)


def _is_part(piece: Mark, whole: Mark) -> bool:
    (low, high), (piece_low, piece_high) = whole.band_hz or (0, 0), piece.band_hz or (0, 0)
    return are_simultaneous(piece, whole) and max(low, piece_low) - min(high, piece_high) < 1.5 * (high - low)


def recorded_snrs_db(heard: Sequence[Heard], bursts: Sequence[Samples]) -> list[float]:
    """Return the SNR of each burst that was cut from what was heard, over the whole of its channel."""
    snrs_db = []
    for (_, samples), burst, density in zip(heard, bursts, _noise_powers(heard), strict=True):
        noise = density * min(len(burst) / len(samples), 1)
        snrs_db.append(to_db(max(mean_power(burst) / noise - 1, 1e-3)) if noise else math.nan)
    return snrs_db


def measured(recording: Recording, mark: Mark, number: int) -> Record:
    """Return the record of a marked burst, with no label."""
    heard, segment = mark.heard(recording, MEASURED_SAMPLES), mark.segment(recording)
    since = timedelta(seconds=(mark.start - segment.sample_start) / recording.sample_rate)
    return Record(
        recording=recording.path,
        signal_id=number,
        sample_start=mark.start,
        sample_count=mark.stop - mark.start,
        time=iso_time(segment.time + since) if segment.time else None,
        duration_s=(mark.stop - mark.start) / recording.sample_rate,
        **levels(heard.samples, recording.sample_rate, segment.frequency_hz, mark.band_hz, _noise_powers([heard])[0]),
    )


def levels(
    samples: Samples, rate: float, tuned_hz: float | None, band_hz: Band | None = None, noise: float | None = None
) -> Fields:
    """Return a record's fields for where a burst lies in frequency, and how strong it is."""
    spectrum = power_spectrum(samples[:MEASURED_SAMPLES], BINS)
    noise = float(_floor(spectrum)) if noise is None else noise
    frequencies, bin_hz = np.fft.fftfreq(len(spectrum), 1 / rate), rate / len(spectrum)
    if band_hz is None or band_hz[0] == band_hz[1]:
        occupied = frequencies[spectrum >= min(max(spectrum.max() / DEPTH, 3 * noise), spectrum.max())]
        band_hz = float(occupied.min() - bin_hz / 2), float(occupied.max() + bin_hz / 2)
    offset_hz, width_hz = sum(band_hz) / 2, band_hz[1] - band_hz[0]
    inside = np.abs(frequencies - offset_hz) <= (width_hz + bin_hz) / 2
    power = max(float(np.sum(spectrum[inside] - noise)) / len(spectrum), 0)
    return {
        "offset_hz": round(offset_hz, 1),
        "bandwidth_hz": width_hz,
        "frequency_hz": None if tuned_hz is None else tuned_hz + round(offset_hz, 1),
        "snr_db": round(to_db(max(power / max(noise * width_hz / rate, power * 1e-12, 1e-300), 1e-3)), 1),
        "power_dbfs": round(to_db(power), 1),
        "clipped": clipped_share(samples[:MEASURED_SAMPLES]) > 0,
    }


def _floor(spectra: Floats) -> Floats:
    return np.sort(spectra)[..., int(FLOOR_QUANTILE * spectra.shape[-1])]


def _noise_powers(heard: Sequence[Heard]) -> list[float]:
    """The quiet before a burst may hold another one, and its spectrum's floor holds its sidelobes: take the lower."""
    runs = groupby((each.samples[:MEASURED_SAMPLES] for each in heard), lambda samples: min(len(samples), BINS))
    noises = np.concatenate([_floor(power_spectra(list(run), size)) for size, run in runs])
    if known := [place for place, each in enumerate(heard) if len(each.quiet)]:
        quiet = np.median(power_spectra([heard[place].quiet for place in known], BINS), 1)
        noises[known] = np.minimum(noises[known], np.where(quiet > 0, quiet, np.inf))
    return list(map(float, noises))
