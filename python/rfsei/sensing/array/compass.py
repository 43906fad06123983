"""Decide whether a source's bearing can be trusted, and keep the reasons why one could not."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from functools import lru_cache

import numpy as np

from ...arrays import Floats, Integers
from .antennas import Antennas
from .bearings import Bearing, Manifold
from .geometry import squint
from .separation import Source

# The least fit to a plane wave. Without a calibration, a misfit may be the phases' and not an echo's.
CALIBRATED_FIT, ASSUMED_FIT = 0.7, 0.95
WRONG_FIT, WITNESSES = 0.85, 16  # once half of the latest directions fit this badly,
SUSPECT_FIT = 0.997  # an array with no calibration needs this
NOISE_ALLOWANCE = 0.4  # of a signature's doubt, which is a bound
PRECISE = 0.02  # a doubt under which a signature says something of the antennas
DEAF = 0.01  # of an antenna's due share of a signature
SQUINT_DIGITS, SQUINTS = 3, 64  # the manifolds that are kept for signals off centre


@dataclass(frozen=True)
class Heading:
    """The fields of a Signal that say where it came from."""

    azimuth_deg: float | None = None
    azimuth_fit: float | None = None
    calibrated: bool | None = None


class Compass:
    def __init__(self, antennas: Antennas) -> None:
        self._antennas = antennas
        self._is_void = False
        self._frequency_hz: float | None = None
        self._points: Floats | None = None
        self._scaled = lru_cache(SQUINTS)(Manifold.scaled)
        self._live: Integers = np.arange(antennas.channels)
        self._loudest = np.full(antennas.channels, np.nan)  # the most of a clear source that each antenna has had
        self._are_wrong: dict[int, bool] = {}  # by direction
        self._notes: dict[str, str] = {}
        self.manifold: Manifold | None = None

    @property
    def deaf(self) -> list[int]:
        return [int(channel) for channel in np.flatnonzero(self._loudest < DEAF)]

    def warnings(self) -> list[str]:
        deaf = [
            f"channel {channel} receives almost none of what the others do, which spoils the bearings. "
            "Check its antenna and cable."
            for channel in self.deaf
        ]
        return [*self._notes.values(), *deaf]

    def tune(self, frequency_hz: float | None) -> None:
        """A retune leaves each channel at a new phase, so tuning back does not restore a calibration."""
        geometry, calibration = self._antennas.geometry, self._antennas.calibration
        if geometry:
            geometry.check_width(frequency_hz)
        self._frequency_hz, self._points = frequency_hz, geometry.in_wavelengths(frequency_hz) if geometry else None
        if geometry and self._points is None:
            self._notes["metres"] = "there are no bearings, as the positions are in metres. Give the tuned frequency."
        if calibration and not calibration.holds_at(frequency_hz) and not self._is_void:
            self._is_void = True
            self._notes["void"] = (
                f"the calibration was made at {_named(calibration.frequency_hz)}, so there are no bearings once the "
                f"radio is at {_named(frequency_hz)}. Calibrate again after each retune."
            )

    def set_channels(self, live: Integers, scales: Floats, copies: Mapping[int, int]) -> None:
        """Say which channels the signatures will be of, and what they have been multiplied by."""
        calibration = self._antennas.calibration
        self._live, self.manifold = live, None
        for channel in sorted({*range(self._antennas.channels)} - {*live.tolist()}):
            self._notes[f"left out {channel}"] = (
                f"channel {channel} is a copy of channel {copies[channel]}, so there are no bearings. Check its source."
                if channel in copies
                else f"channel {channel} is dead, and was left out. Check its receiver."
            )
        # Either channel of a pair may be the true one, so its antenna's place is not known.
        if self._points is not None and not self._is_void and not copies and np.ptp(self._points[live], axis=0).any():
            self.manifold = Manifold(self._points[live], calibration.gains[live] * scales if calibration else None)

    def headings(
        self, sources: Sequence[Source], directions: Sequence[int], offsets_hz: Sequence[float]
    ) -> list[Heading]:
        bearings = list(map(self._bearing, sources, offsets_hz))
        for source, direction, bearing in zip(sources, directions, bearings, strict=True):
            if source.doubt < PRECISE:
                shares = np.abs(source.paths[0]) ** 2 * len(self._live)
                self._loudest[self._live] = np.fmax(self._loudest[self._live], shares)
                if bearing:
                    self._are_wrong[direction] = bearing.fit < WRONG_FIT
        self._are_wrong = dict(list(self._are_wrong.items())[-WITNESSES:])
        return [self._heading(*pair) for pair in zip(sources, bearings, strict=True)]

    def _bearing(self, source: Source, offset_hz: float) -> Bearing | None:
        if self.manifold is None or source.is_guess:
            return None
        factor = round(squint(self._frequency_hz, offset_hz), SQUINT_DIGITS)
        return _strongest_path(source, self._scaled(self.manifold, factor))

    def _heading(self, source: Source, bearing: Bearing | None) -> Heading:
        if bearing is None:
            return Heading()
        is_precise, calibrated = source.doubt < PRECISE, self._antennas.calibration is not None
        # Wrong phases can turn one direction into another, but seldom do that for all.
        is_suspect = 0 < len(self._are_wrong) <= 2 * sum(self._are_wrong.values())
        least = CALIBRATED_FIT if calibrated else SUSPECT_FIT if is_suspect else ASSUMED_FIT
        fits = bearing.fit >= least - NOISE_ALLOWANCE * source.doubt
        if is_precise and not fits:
            self._notes["misfit"] = (
                "some signals fit no single direction, and have no bearing. Echoes do that; if it is most of them, "
                "check the order of the cables and the positions, and run rfsei calibrate."
            )
        elif is_precise and bearing.is_ambiguous:
            self._notes["twins"] = (
                "some signals fit two directions almost equally, and have no bearing. Bring two of the antennas "
                "closer than half a wavelength, or turn the array toward the signals."
            )
        is_shown = fits and not bearing.is_ambiguous
        return Heading(round(bearing.azimuth_deg, 1) + 0.0 if is_shown else None, round(bearing.fit, 3), calibrated)


def _strongest_path(source: Source, manifold: Manifold) -> Bearing | None:
    count, antennas = source.paths.shape
    # With only one dimension to spare, some plane wave lies in any subspace.
    if 1 < count < antennas - 1:
        bearings = manifold.of_covariance(source.covariance, count)
        if len(bearings) == count and bearings[-1].fit > ASSUMED_FIT:
            unmixing = np.linalg.pinv(manifold.responses(np.array([bearing.azimuth_deg for bearing in bearings])).T)
            return bearings[int(np.diag(unmixing @ source.covariance @ unmixing.conj().T).real.argmax())]
    found = manifold.bearings(source.paths[:1].T) if count == 1 else manifold.of_covariance(source.covariance, 1)
    return found[0] if found else None


def _named(frequency_hz: float | None) -> str:
    return "an unstated frequency" if frequency_hz is None else f"{frequency_hz / 1e6:.10g} MHz"
