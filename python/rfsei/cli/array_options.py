"""The options that describe a recording and its antennas."""

from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any

import typer

from ..errors import SettingError

if TYPE_CHECKING:
    from ..recordings import Recording

Array = Annotated[
    str | None,
    typer.Option(
        metavar="X0,X1,...",
        help="Each channel's antenna, in wavelengths from left to right looking out; circle:COUNT:RADIUS; or unknown.",
    ),
]
CalibrationFile = Annotated[
    Path | None, typer.Option(metavar="FILE", help="The channels' gains and phases, from `rfsei calibrate`.")
]


def open_for_scan(
    path: str, array: str | None, calibration: Path | None, channel: int | None, **described: Any
) -> "Recording":
    """Open all the channels if the options or the metadata describe an array, and otherwise one."""
    from ..recordings import open_array, open_recording
    from ..recordings.multichannel import states_array
    from ..sensing.array.antennas import geometry_of
    from ..sensing.array.calibration import Calibration

    if channel is not None and (array is not None or calibration):
        raise SettingError("--channel takes one antenna, and --array and --calibration take all. Give only one kind.")
    if channel is not None or (array is None and not calibration and not states_array(path)):
        return open_recording(path, channel=channel, **described)
    geometry = geometry_of(array)
    measured = Calibration.load(calibration) if calibration else None
    return open_array(
        path, geometry=geometry, calibration=measured, bearings=bool(geometry) or array is None, **described
    )
