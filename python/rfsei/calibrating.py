"""Measure an array's gains and phases from a recording of one reference signal."""

import numpy as np

from .arrays import Floats, Samples
from .dsp.levels import to_db
from .recordings import ArrayRecording
from .recordings.faults import InputError, about
from .recordings.spatial import GEOMETRY_KEY
from .sensing.array.calibration import Calibration
from .sensing.array.channels import FIRST_LOOK, are_live, copies, noise_levels
from .sensing.array.geometry import squint, steering
from .sensing.array.grid import Grid
from .sensing.array.separation import Separation, Source

BLOCK = 1 << 20
MOST_BLOCKS = 8  # spread over the recording
LEAST_SAMPLES = 1024
PRECISE = 0.01  # a doubt; the phases' errors are then well under a degree
PURITY = 0.99  # the reference's share of the signals' energy
STEADINESS = 0.99  # the least likeness between two blocks' signatures, which is about 6 degrees of drift
DEAF_DB = -25.0


def calibrate(recording: ArrayRecording, azimuth_deg: float | None = None) -> Calibration:
    """The reference comes through the air from `azimuth_deg`, or with None reaches every channel in phase."""
    with about(recording.path):
        frequency_hz, *others = {segment.frequency_hz for segment in recording.segments}
        if others:
            raise InputError("retunes, which changes the phases. Record the reference at one frequency.")
        if recording.sample_count < LEAST_SAMPLES:
            raise InputError(f"has under {LEAST_SAMPLES} samples. Record the reference for longer.")
        # Through cables, it is as if the antennas were all in one place.
        points = np.zeros((recording.channels, 2)) if azimuth_deg is None else _points(recording, frequency_hz)
        signature, offset_hz = _signature(recording)
        expected = steering(points * squint(frequency_hz, offset_hz), [azimuth_deg or 0.0])[0]
        return Calibration.of(signature / expected, frequency_hz)


def _points(recording: ArrayRecording, frequency_hz: float | None) -> Floats:
    geometry = recording.antennas.geometry
    points = geometry.in_wavelengths(frequency_hz) if geometry else None
    if points is None:
        raise InputError(f"--azimuth needs the positions. Give --array, or {GEOMETRY_KEY} with a frequency.")
    return points


def _signature(recording: ArrayRecording) -> tuple[Samples, float]:
    """Return the reference's signature, and its offset in hertz."""
    count = min(MOST_BLOCKS, max(recording.sample_count // BLOCK, 1))
    starts = np.linspace(0, max(recording.sample_count - BLOCK, 0), count).astype(int)
    found = [each for start in starts if (each := _reference(recording.read(start, BLOCK).T.copy())) is not None]
    if not found:
        raise InputError(
            "holds no signal that is strong enough to calibrate by. Raise the reference's level, and keep a tone off "
            "the tuned frequency, where it is taken for DC."
        )
    signatures, centres = map(np.array, zip(*found, strict=True))
    if (np.abs(signatures.conj() @ signatures.T) ** 2).min() < STEADINESS:
        raise InputError(
            "has phases that drift or jump. Give the channels one oscillator, and keep the reference still."
        )
    signature: Samples = np.linalg.svd(signatures.T, full_matrices=False)[0][:, 0]
    if to_db(np.min(np.abs(signature) ** 2) / np.max(np.abs(signature) ** 2)) < DEAF_DB:
        raise InputError(f"channel {np.abs(signature).argmin()} has almost none of the reference. Check its cable.")
    return signature, float(centres.mean()) * recording.sample_rate


def _reference(rows: Samples) -> tuple[Samples, float] | None:
    """Return the signature of the one source, if it is clear, and its centre in cycles per sample."""
    rows -= rows.mean(1, keepdims=True)
    if not (live := are_live(rows.var(1))).all():
        raise InputError(f"channel {live.argmin()} is dead. Check its receiver, and record the reference again.")
    for copy, first in copies(rows[:, :FIRST_LOOK]).items():
        raise InputError(f"channel {copy} is a copy of channel {first}. Check its source, and record again.")
    amplitudes = np.sqrt(noise_levels(Grid(rows))).astype(np.float32)
    sources = Separation(Grid(rows / amplitudes[:, None]), None).sources
    if sources[0].doubt > PRECISE:
        return None
    values, vectors = np.linalg.eigh(sources[0].covariance)
    if values[-1] < PURITY * sum(map(_energy, sources)):
        raise InputError(
            "holds signals from several directions, or a reference whose phases change across its band. Record it "
            "alone and away from reflectors, with the channels aligned to the sample."
        )
    signature: Samples = sources[0].paths[0] if len(sources[0].paths) == 1 else vectors[:, -1].astype(complex)
    signature = signature * amplitudes
    return signature / float(np.linalg.norm(signature)), float(np.mean(sources[0].band or 0))


def _energy(source: Source) -> float:
    return float(np.trace(source.covariance).real)
