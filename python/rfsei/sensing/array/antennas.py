"""What is known of an array before its samples are seen."""

from collections.abc import Sequence
from dataclasses import dataclass

from ...errors import SettingError
from ...files import PathLike
from .calibration import Calibration
from .geometry import Geometry

MOST_CHANNELS = 16
UNKNOWN_ARRAY = "unknown"

Described = Geometry | Sequence[float] | str | None  # positions along a line, or the text of --array


@dataclass(frozen=True)
class Antennas:
    """Without a geometry, signals are still separated, but get no bearing."""

    channels: int
    geometry: Geometry | None = None
    calibration: Calibration | None = None

    def __post_init__(self) -> None:
        if self.geometry and len(self.geometry.points) != self.channels:
            raise SettingError(
                f"the array has {len(self.geometry.points)} positions, but the samples have {self.channels} "
                "channel(s). Give one position for each channel, in the channels' order."
            )
        if not 2 <= self.channels <= MOST_CHANNELS:
            raise SettingError(f"an array must have from 2 to {MOST_CHANNELS} channels, but this has {self.channels}")
        if self.calibration and len(self.calibration.gains_db) != self.channels:
            raise SettingError(
                f"the calibration is of {len(self.calibration.gains_db)} channels, but the samples have "
                f"{self.channels}. Calibrate this array with rfsei calibrate."
            )
        if self.geometry:
            self.geometry.check_width(None)

    @staticmethod
    def described(channels: int, array: Described, calibration: PathLike | None = None) -> "Antennas":
        """Take an array as a user gives it, with the name of its calibration file."""
        return Antennas(channels, geometry_of(array), Calibration.load(calibration) if calibration else None)


def geometry_of(array: Described) -> Geometry | None:
    if isinstance(array, str):
        return None if array.strip().lower() == UNKNOWN_ARRAY else Geometry.parse(array)
    return array if array is None or isinstance(array, Geometry) else Geometry.line(array)
