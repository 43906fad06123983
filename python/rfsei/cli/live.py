"""rfsei live"""

from contextlib import ExitStack
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from ..defaults import FALSE_ALARM_RATE, FFT_SIZE, Mode
from ..errors import SettingError
from . import options
from .array_options import Array, CalibrationFile

if TYPE_CHECKING:
    from ..sensing.array.antennas import Antennas


def live(
    radio: options.RadioName = "auto",
    frequency: options.Frequency = None,
    rate: options.Rate = None,
    gain: options.Gain = None,
    ppm: options.Ppm = 0.0,
    antenna: options.Antenna = None,
    duration: options.Duration = None,
    as_json: options.AsJson = False,
    out: Annotated[Path | None, typer.Option(metavar="FILE", help="Also add the JSON lines to this file.")] = None,
    publish: Annotated[
        str | None, typer.Option(metavar="PORT", help="Also publish them by ZeroMQ: a loopback port, or an address.")
    ] = None,
    array: Array = None,
    channels: Annotated[int | None, typer.Option(metavar="N", help="How many antennas an unknown array has.")] = None,
    calibration: CalibrationFile = None,
    emitters: options.Emitters = None,
    mode: options.ModeChoice = Mode.HYBRID,
    top: options.Top = None,
    model: options.StandardsModel = None,
    false_alarm_rate: options.FalseAlarmRate = FALSE_ALARM_RATE,
    fft_size: options.FftSize = FFT_SIZE,
) -> None:
    """Detect and label the signals on a radio, until Ctrl-C.

    When it cannot keep up it hurries, then drops samples, and says exactly how many.
    """
    from ..classify.hybrid import Analyser
    from ..live import outlets
    from ..live.monitor import Delivery, Monitor
    from ..live.table import running_table
    from ..radios import RadioSettings
    from ..sensing.settings import DetectorSettings
    from .messages import say, warn
    from .receiving import receiving

    antennas = _antennas(array, channels, calibration)
    settings = RadioSettings(radio, frequency, rate, gain, ppm, antenna, antennas.channels if antennas else 1)
    detector = DetectorSettings(1, fft_size, false_alarm_rate)  # the radio gives the rate
    analyser = Analyser(mode, top, model)
    identify = None
    if emitters:
        from ..emitters.identifying import EmitterIdentifier

        identify = EmitterIdentifier(emitters)
    with ExitStack() as stack:
        deliveries: list[Delivery] = [outlets.print_lines] * as_json
        if out:
            deliveries.append(stack.enter_context(outlets.log_file(out)))
        if publish:
            deliveries.append(stack.enter_context(outlets.publisher(publish, say)))
        monitor = Monitor(
            stack.enter_context(receiving(settings, duration)), detector, analyser, warn, antennas, identify
        )
        stack.callback(lambda: say(monitor.summary()))
        if not as_json:
            deliveries.append(stack.enter_context(running_table(monitor.status)))
        monitor.run(deliveries)


def _antennas(array: str | None, channels: int | None, calibration: Path | None) -> "Antennas | None":
    from ..sensing.array.antennas import Antennas, geometry_of

    if array is None and calibration is None and channels in (None, 1):
        return None
    geometry = geometry_of(array)
    if channels is None and geometry:
        channels = len(geometry.points)
    if channels is None:
        raise SettingError("an array with no positions needs --channels, the number of its antennas.")
    return Antennas.described(channels, geometry, calibration)
