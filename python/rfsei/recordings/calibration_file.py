"""An array's calibration as a JSON file."""

import json
from pathlib import Path

from ..files import PathLike, write_atomically
from ..sensing.array.calibration import Calibration
from .faults import InputError, about, quoted
from .metadata import load_json, to_number
from .storage import stored_file

FORMAT, FORMAT_VERSION = "gr-rfsei array calibration", 1
LARGEST_GAIN_DB = 60.0
_REMEDY = "Make it again with rfsei calibrate."


def save_calibration(calibration: Calibration, path: PathLike, overwrite: bool = False) -> Path:
    document = {"format": FORMAT, "format_version": FORMAT_VERSION, **vars(calibration)}
    return write_atomically(path, json.dumps(document, indent=2) + "\n", overwrite=overwrite)


def load_calibration(path: PathLike) -> Calibration:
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
