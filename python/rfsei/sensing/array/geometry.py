"""Where an array's elements are, and the one convention for angles."""

import math
import re
from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from ...arrays import Floats, Samples
from ...errors import SettingError

LIGHT_M_PER_S = 299_792_458.0
WIDEST_APERTURE = 100.0  # wavelengths
# Antennas that stray from a line by less than both of these are a line, as their positions were measured by hand.
STRAY_WAVELENGTHS, STRAY_SHARE = 0.01, 0.05
WIDEST_SQUINT = 0.5  # of the tuned frequency


@dataclass(frozen=True)
class Geometry:
    """One point per channel in SigMF's axes: X is boresight, and Y is to its left. Azimuth runs clockwise from X."""

    points: tuple[tuple[float, float], ...]
    in_metres: bool = False  # or else in wavelengths

    def __post_init__(self) -> None:
        if not np.isfinite(self.points).all() or len(set(self.points)) < 2:
            raise SettingError(
                "the antennas' positions must be finite, and at least two must differ as seen from above"
            )

    @staticmethod
    def line(positions: Sequence[float]) -> "Geometry":
        """Positions are in wavelengths, left to right looking out."""
        return Geometry(tuple((0.0, -float(position)) for position in positions))

    @staticmethod
    def circle(count: int, radius: float) -> "Geometry":
        """The radius is in wavelengths. Channel 0 is at boresight, and the others follow clockwise from above."""
        angles = [2 * math.pi * index / count for index in range(count)]
        return Geometry(tuple((radius * math.cos(angle), -radius * math.sin(angle)) for angle in angles))

    @staticmethod
    def parse(text: str) -> "Geometry":
        """Read `0,0.5,1,1.5` as a line, or `circle:5:0.4` as five elements at a radius of 0.4."""
        plain = text.strip().replace("\N{MINUS SIGN}", "-").strip("[](),").strip()
        try:
            if circle := re.fullmatch(r"circle:(\d{1,3}):(.+)", plain.lower()):
                count, numbers = int(circle[1]), [float(circle[2])]
            else:
                count, numbers = 0, [float(part) for part in re.split(r"\s*,\s*|\s+", plain)]
        except ValueError:
            raise SettingError(
                f"the array is {text!r}, but must be one position per channel in wavelengths, such as 0,0.5,1,1.5, "
                "or circle:COUNT:RADIUS"
            ) from None
        geometry = Geometry.circle(count, numbers[0]) if circle else Geometry.line(numbers)
        if len(set(geometry.points)) < len(geometry.points):
            raise SettingError(f"the array {text!r} has two antennas in one place. Write decimals with a point.")
        return geometry

    def in_wavelengths(self, frequency_hz: float | None) -> Floats | None:
        """Return one row of X and Y per channel, or None for metres at an unknown frequency."""
        if not self.in_metres:
            return np.array(self.points)
        return np.array(self.points) * frequency_hz / LIGHT_M_PER_S if frequency_hz else None

    def check_width(self, frequency_hz: float | None) -> None:
        points = self.in_wavelengths(frequency_hz)
        if points is not None and (span := aperture(points)) > WIDEST_APERTURE:
            raise SettingError(
                f"the array is {span:.4g} wavelengths across, over the limit of {WIDEST_APERTURE:g}. "
                "Check the units of its positions, and the frequency."
            )


def squint(frequency_hz: float | None, offset_hz: float) -> float:
    """Return how many times as wide an array is to a signal at that offset as at the tuned frequency."""
    return 1 + min(max(offset_hz / frequency_hz, -WIDEST_SQUINT), WIDEST_SQUINT) if frequency_hz else 1.0


def steering(points: Floats, azimuths_deg: Floats | Sequence[float]) -> Samples:
    """Return what each element receives of a plane wave on the horizon: a row per azimuth, of unit magnitudes."""
    angles = np.radians(azimuths_deg)
    phases: Floats = 2 * np.pi * np.stack([np.cos(angles), -np.sin(angles)], -1) @ points.T
    return np.exp(1j * phases)


def aperture(points: Floats) -> float:
    return float(np.linalg.norm(points[:, None] - points, axis=-1).max())


def facing_deg(points: Floats) -> float | None:
    """A line cannot tell its two sides apart. Return the azimuth of the side nearer boresight, or None if no line."""
    _, extents, axes = np.linalg.svd(points - points.mean(0))
    if extents[1] > min(STRAY_WAVELENGTHS * math.sqrt(len(points)), STRAY_SHARE * extents[0]):
        return None
    normal = math.degrees(math.atan2(-axes[1, 1], axes[1, 0]))
    return 90 - (90 - round(normal, 6)) % 180
