"""rfsei live"""

from contextlib import ExitStack
from pathlib import Path
from typing import Annotated

import typer

from ..defaults import FALSE_ALARM_RATE, FFT_SIZE, Mode
from . import options


def live(
    radio: options.RadioName = "auto",
    frequency: options.Frequency = None,
    rate: options.Rate = None,
    gain: options.Gain = None,
    ppm: options.Ppm = 0.0,
    antenna: options.Antenna = None,
    duration: options.Duration = None,
    as_json: Annotated[bool, typer.Option("--json", help="Print one JSON record per line, not a table.")] = False,
    out: Annotated[Path | None, typer.Option(metavar="FILE", help="Also add the JSON lines to this file.")] = None,
    publish: Annotated[
        str | None, typer.Option(metavar="PORT", help="Also publish them by ZeroMQ: a loopback port, or an address.")
    ] = None,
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
    from .receiving import receiving, say, warn

    settings = RadioSettings(radio, frequency, rate, gain, ppm, antenna)
    detector = DetectorSettings(1, fft_size, false_alarm_rate)  # the radio gives the rate
    analyser = Analyser(mode, top, model)
    with ExitStack() as stack:
        deliveries: list[Delivery] = [outlets.print_lines] * as_json
        if out:
            deliveries.append(stack.enter_context(outlets.log_file(out)))
        if publish:
            deliveries.append(stack.enter_context(outlets.publisher(publish, say)))
        monitor = Monitor(stack.enter_context(receiving(settings, duration)), detector, analyser, warn)
        stack.callback(lambda: say(monitor.summary()))
        if not as_json:
            deliveries.append(stack.enter_context(running_table(monitor.status)))
        monitor.run(deliveries)
