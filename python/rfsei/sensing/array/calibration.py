"""Each channel's own gain and phase: measured from a reference, and kept in a file."""

import json
from dataclasses import dataclass
from pathlib import Path

import numpy as np

from ...arrays import Samples
from ...files import PathLike, write_atomically
from ...recordings.faults import InputError, about, quoted
from ...recordings.metadata import load_json, to_number
from ...recordings.storage import stored_file

FORMAT, FORMAT_VERSION = "gr-rfsei array calibration", 1
SAME_TUNING_HZ = 1.0
LARGEST_GAIN_DB = 60.0
_REMEDY = "Make it again with rfsei calibrate."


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

    @property
    def gains(self) -> Samples:
        return np.exp(np.array(self.gains_db) * np.log(10) / 20 + 1j * np.radians(self.phases_deg)).astype(complex)

    def holds_at(self, frequency_hz: float | None) -> bool:
        if self.frequency_hz is None or frequency_hz is None:
            return self.frequency_hz == frequency_hz
        return abs(self.frequency_hz - frequency_hz) <= SAME_TUNING_HZ

    def save(self, path: PathLike, overwrite: bool = False) -> Path:
        document = {"format": FORMAT, "format_version": FORMAT_VERSION, **vars(self)}
        return write_atomically(path, json.dumps(document, indent=2) + "\n", overwrite=overwrite)

    @staticmethod
    def load(path: PathLike) -> "Calibration":
        with about(path):
            document = load_json(stored_file(Path(path)))
            if document.get("format") != FORMAT:
                raise InputError("is not an array calibration. Make one with rfsei calibrate.")
            if to_number(version := document.get("format_version")) != FORMAT_VERSION:
                raise InputError(
                    f"is a calibration of format {quoted(version)}, and this gr-rfsei reads format {FORMAT_VERSION}. "
                    "Update gr-rfsei, or calibrate again."
                )
            gains_db, phases_deg = (_numbers(document.get(key), key) for key in ("gains_db", "phases_deg"))
            if len(gains_db) != len(phases_deg) or max(map(abs, gains_db)) > LARGEST_GAIN_DB:
                raise InputError(f"must have a gain within {LARGEST_GAIN_DB:g} dB for each phase. {_REMEDY}")
            stated = document.get("frequency_hz")
            if stated is not None and to_number(stated) is None:
                raise InputError(f"frequency_hz is {quoted(stated)}, but must be a number or null. {_REMEDY}")
        return Calibration(gains_db, phases_deg, to_number(stated))


def _numbers(values: object, key: str) -> tuple[float, ...]:
    members = values if isinstance(values, list) else []
    numbers = tuple(number for number in map(to_number, members) if number is not None)
    if not numbers or len(numbers) < len(members):
        raise InputError(f"{key} is {quoted(values)}, but must be one number per channel. {_REMEDY}")
    return numbers
