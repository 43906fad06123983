"""rfsei scan"""

from pathlib import Path
from typing import Annotated

import typer

from ..defaults import FALSE_ALARM_RATE, FFT_SIZE, Mode
from .array_options import Array, CalibrationFile, StatedFormat, StatedFrequency, StatedRate
from .options import FalseAlarmRate, FftSize, ModeChoice, StandardsModel, Top


def scan(
    recordings: Annotated[list[str], typer.Argument(metavar="RECORDING...", help="SigMF, WAV or raw files.")],
    as_json: Annotated[bool, typer.Option("--json", help="Print one JSON record per line, not a table.")] = False,
    annotate: Annotated[bool, typer.Option("--annotate", help="Add the records to the SigMF metadata.")] = False,
    plot: Annotated[Path | None, typer.Option(metavar="FILE", help="Draw a spectrogram with labelled boxes.")] = None,
    force: Annotated[bool, typer.Option("--force", help="Replace the picture if it exists.")] = False,
    rate: StatedRate = None,
    sample_format: StatedFormat = None,
    frequency: StatedFrequency = None,
    channel: Annotated[int | None, typer.Option(metavar="N", help="Which of several channels, from 0.")] = None,
    array: Array = None,
    calibration: CalibrationFile = None,
    mode: ModeChoice = Mode.HYBRID,
    top: Top = None,
    model: StandardsModel = None,
    false_alarm_rate: FalseAlarmRate = FALSE_ALARM_RATE,
    fft_size: FftSize = FFT_SIZE,
) -> None:
    """Detect and label the signals in recordings.

    --rate, --format and --frequency describe a raw file, or override wrong metadata.
    """
    from ..classify.hybrid import Analyser
    from ..scan import Scan
    from .array_options import open_for_scan
    from .results import Outputs

    opened = [
        open_for_scan(path, array, calibration, channel, rate=rate, sample_format=sample_format, frequency=frequency)
        for path in recordings
    ]
    outputs = Outputs(opened, as_json=as_json, annotate=annotate, plot=plot, overwrite=force)
    analyser = Analyser(mode, top, model)
    outputs.run(lambda recording: Scan(recording, analyser, fft_size=fft_size, false_alarm_rate=false_alarm_rate))
