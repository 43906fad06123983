"""Each channel's own gain and phase."""

from dataclasses import dataclass
from pathlib import Path

import numpy as np

from ...arrays import Samples
from ...files import PathLike

SAME_TUNING_HZ = 1.0


@dataclass(frozen=True)
class Calibration:
    """Relative to channel 0. It holds at one tuning, and only until the radio is retuned or restarted."""

    gains_db: tuple[float, ...]
    phases_deg: tuple[float, ...]
    frequency_hz: float | None = None

    @staticmethod
    def of(gains: Samples, frequency_hz: float | None) -> "Calibration":
        relative = gains / gains[0]
        levels, phases = 20 * np.log10(np.abs(relative)), np.angle(relative, deg=True)
        return Calibration(tuple((levels.round(3) + 0).tolist()), tuple((phases.round(2) + 0).tolist()), frequency_hz)

    @staticmethod
    def load(path: PathLike) -> "Calibration":
        from ...recordings.calibration_file import load_calibration  # recordings import this module

        return load_calibration(path)

    def save(self, path: PathLike, overwrite: bool = False) -> Path:
        from ...recordings.calibration_file import save_calibration

        return save_calibration(self, path, overwrite)

    @property
    def gains(self) -> Samples:
        return np.exp(np.array(self.gains_db) * np.log(10) / 20 + 1j * np.radians(self.phases_deg)).astype(complex)

    def holds_at(self, frequency_hz: float | None) -> bool:
        if self.frequency_hz is None or frequency_hz is None:
            return self.frequency_hz == frequency_hz
        return abs(self.frequency_hz - frequency_hz) <= SAME_TUNING_HZ
