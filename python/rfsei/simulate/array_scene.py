"""Signals from several directions at an antenna array, on one frequency or side by side."""

import tempfile
from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import cache
from pathlib import Path

import numpy as np

from ..errors import SettingError, require_range
from ..sensing.array.antennas import Antennas
from ..sensing.array.geometry import LIGHT_M_PER_S, Geometry, facing_deg
from .placing import render
from .scene import check_size, side_by_side, truth_of
from .truth import Simulated

FREQUENCY_HZ = 1e9  # SigMF states positions in metres, so the scene needs one
FIELD_DEG = 80.0  # to each side of a line's boresight


@dataclass(frozen=True)
class Site:
    geometry: Geometry  # in wavelengths
    azimuths_deg: Sequence[float] | None = None  # of each class; by default, random
    phases_deg: Sequence[float] | None = None  # that the receiver adds to each channel
    apart: bool = False

    def __post_init__(self) -> None:
        channels = Antennas(len(self.geometry.points), self.geometry).channels
        if self.phases_deg is not None and len(self.phases_deg) != channels:
            raise SettingError(f"there are {len(self.phases_deg)} phases for {channels} antennas. Give one for each.")
        for angle in (*(self.azimuths_deg or ()), *(self.phases_deg or ())):
            require_range("an angle in degrees", angle, -360, 360)


def array_scene(
    names: Sequence[str], site: Site, rate: float, duration_s: float, snrs_db: tuple[float, float], seed: int
) -> Simulated:
    """Each SNR is that at one antenna, without the other signals."""
    points = np.array(site.geometry.points)
    check_size(rate, duration_s, len(points))
    rng = np.random.default_rng(seed)
    reach_deg = 180.0 if facing_deg(points) is None else FIELD_DEG
    drawn = rng.uniform(-reach_deg, reach_deg, len(names)).round(1).tolist()
    azimuths_deg = drawn if site.azimuths_deg is None else site.azimuths_deg
    if len(azimuths_deg) != len(names):
        raise SettingError(f"there are {len(azimuths_deg)} azimuths for {len(names)} classes. Give one for each.")
    if site.apart:
        by_name = dict(zip(names, azimuths_deg, strict=True))
        lanes = side_by_side(rng, names, rate, duration_s, snrs_db)
        placed = [replace(signal, azimuth_deg=by_name[signal.label]) for signal in lanes]
    else:  # a lane that has the band to itself is in its middle
        placed = [
            replace(signal, azimuth_deg=azimuth_deg)
            for name, azimuth_deg in zip(names, azimuths_deg, strict=True)
            for signal in side_by_side(rng, [name], rate, duration_s, snrs_db)
        ]
    samples = render(rng, placed, rate, duration_s, points, FREQUENCY_HZ)
    if site.phases_deg is not None:
        samples *= np.exp(1j * np.radians(site.phases_deg)).astype(np.complex64)
    in_metres = (points * LIGHT_M_PER_S / FREQUENCY_HZ).round(9) + 0.0
    geometry = Geometry(tuple((x, y) for x, y in in_metres.tolist()), in_metres=True)
    return Simulated(samples, rate, [truth_of(signal, rate, len(samples)) for signal in placed], FREQUENCY_HZ, geometry)


@cache
def demo_array_recording() -> str:
    """Write LTE, WiFi and BLE on one frequency to a recording that lasts as long as the process; return its path."""
    site = Site(Geometry.line([0, 0.5, 1, 1.5]), azimuths_deg=(-35, 10, 50))
    scene = array_scene(("lte_dl", "wifi", "ble"), site, 25e6, 0.04, (20, 20), seed=0)
    return str(scene.write(Path(_scratch().name, "array"), "A simulated scene at four antennas"))


@cache
def _scratch() -> tempfile.TemporaryDirectory[str]:
    return tempfile.TemporaryDirectory(prefix="rfsei-")
