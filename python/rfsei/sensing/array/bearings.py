"""From what the antennas receive to the direction that it came from."""

import math
from dataclasses import dataclass

import numpy as np

from ...arrays import Floats, Samples
from .geometry import aperture, facing_deg, steering

COARSEST_STEP_DEG = 0.5
STEPS_PER_LOBE = 16
TWIN_FIT = 0.003  # a second peak within this of the first is a grating lobe
END_FIT = 5e-4  # likewise for the far end of a line, which at half a wavelength looks much like the near one
TWIN_MISFIT = 2.0  # noise or an echo that spoils the fit can also move it, by this many times as much


@dataclass(frozen=True)
class Bearing:
    azimuth_deg: float
    fit: float  # the share of a plane wave from there that lies in the measured signature or subspace
    is_ambiguous: bool = False  # another direction fits nearly as well


class Manifold:
    """An array's response to each azimuth that it can tell apart, at one frequency."""

    def __init__(self, points: Floats, gains: Samples | None = None) -> None:
        """`points` are in wavelengths, and `gains` are the channels' own."""
        self._points, self._gains = points, np.ones(len(points), complex) if gains is None else gains
        span, facing = aperture(points), facing_deg(points)
        self._is_line = facing is not None
        count = math.ceil(180 / min(COARSEST_STEP_DEG, math.degrees(1 / (span or 1)) / STEPS_PER_LOBE))
        self._step = 180 / count
        # One more step at each end gives every azimuth two neighbours.
        first, steps = (-180.0, 2 * count) if facing is None else (facing - 90, count + 1)
        self._azimuths = first + self._step * np.arange(-1, steps + 1)
        self._conjugates = self.responses(self._azimuths).conj()

    def scaled(self, factor: float) -> "Manifold":
        """Return the response at that many times the frequency."""
        return self if factor == 1 else Manifold(self._points * factor, self._gains)

    def responses(self, azimuths_deg: Floats) -> Samples:
        """Return a row of unit length for each azimuth."""
        responses: Samples = steering(self._points, azimuths_deg) * (self._gains / np.linalg.norm(self._gains))
        return responses

    def bearings(self, subspace: Samples) -> list[Bearing]:
        """MUSIC: return the best azimuths, at most one for each of the orthonormal columns."""
        parts = (self._conjugates @ subspace).view(float)
        fits = np.einsum("ij,ij->i", parts, parts)
        peaks = np.flatnonzero((fits[1:-1] > fits[:-2]) & (fits[1:-1] >= fits[2:])) + 1
        found = sorted(((*self._refined(fits, peak), peak) for peak in peaks.tolist()), reverse=True)
        count = subspace.shape[1]
        ends = (1, len(fits) - 2) if self._is_line else ()
        twin = max((fit + (END_FIT if peak in ends else TWIN_FIT) for fit, _, peak in found[count:]), default=-np.inf)
        return [Bearing(azimuth, fit, fit - twin < TWIN_MISFIT * (1 - fit)) for fit, azimuth, _ in found[:count]]

    def best_fits(self, signatures: Samples) -> Floats:
        """Return how well each row of unit length fits the plane wave that is most like it."""
        fits: Floats = np.abs(self._conjugates @ signatures.T).max(0) ** 2
        return fits

    def loudest(self, covariances: Samples) -> tuple[Samples, float]:
        """Return the plane wave that draws the most power from any of the covariances, and that power."""
        conjugates = self._conjugates[:: STEPS_PER_LOBE // 4]
        pairs = (conjugates[:, :, None] * conjugates[:, None].conj()).reshape(len(conjugates), -1)
        powers = (pairs @ covariances.reshape(len(covariances), -1).T).real.max(1)
        return conjugates[powers.argmax()].conj(), float(powers.max())

    def of_covariance(self, covariance: Samples, count: int) -> list[Bearing]:
        """Return the bearings of that many sources."""
        return self.bearings(np.linalg.eigh(covariance)[1][:, -count:])

    def _refined(self, fits: Floats, peak: int) -> tuple[float, float]:
        """Return the height and azimuth of the parabola through a peak."""
        before, top, after = fits[peak - 1 : peak + 2].tolist()
        shift = (after - before) / (2 * (2 * top - before - after) or 1.0)
        azimuth = float(self._azimuths[peak]) + shift * self._step
        return min(top + shift * (after - before) / 4, 1.0), (azimuth + 180) % 360 - 180
