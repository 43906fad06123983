"""rfsei calibrate"""

from pathlib import Path
from typing import Annotated

import typer

from ..errors import SettingError, require_range
from ..files import check_writable
from .array_options import Array
from .messages import say, warn
from .options import Force, StatedFormat, StatedFrequency, StatedRate


def calibrate(
    recording: Annotated[str, typer.Argument(metavar="RECORDING", help="All the channels, with one signal in them.")],
    out: Annotated[Path, typer.Option(metavar="FILE", help="The calibration to write, as JSON.")],
    azimuth: Annotated[
        float | None, typer.Option(metavar="DEG", help="Where the reference is, clockwise from boresight.")
    ] = None,
    cabled: Annotated[
        bool, typer.Option("--cabled", help="The reference reaches every channel in phase, through a splitter.")
    ] = False,
    array: Array = None,
    rate: StatedRate = None,
    sample_format: StatedFormat = None,
    frequency: StatedFrequency = None,
    force: Force = False,
) -> None:
    """Measure the gain and phase of each of an array's channels, for `rfsei scan --calibration`.

    It holds until the radio is retuned or restarted.
    """
    from .. import calibrating
    from ..recordings import open_array
    from ..sensing.array.antennas import geometry_of

    if cabled == (azimuth is not None):
        raise SettingError("say how the reference arrives: give either --azimuth DEG or --cabled")
    require_range("--azimuth", azimuth or 0, -360, 360)
    check_writable(out, overwrite=force)
    opened = open_array(
        recording,
        geometry=geometry_of(array),
        bearings=not cabled,
        rate=rate,
        sample_format=sample_format,
        frequency=frequency,
    )
    measured = calibrating.calibrate(opened, azimuth)
    warn(*opened.warnings())
    measured.save(out, force)
    for channel, (gain_db, phase_deg) in enumerate(zip(measured.gains_db, measured.phases_deg, strict=True)):
        print(f"channel {channel}: {gain_db:+6.2f} dB {phase_deg:+7.1f}°")
    say(f"Wrote {out}")
