"""rfsei scan"""

from functools import partial
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any

import typer

from ..defaults import FALSE_ALARM_RATE, FFT_SIZE, Mode
from . import options
from .array_options import Array, CalibrationFile
from .job_options import Jobs, Scheduler

if TYPE_CHECKING:
    from ..recordings import Recording
    from ..scan import Scan


def scan(
    recordings: Annotated[list[str], typer.Argument(metavar="RECORDING...", help="SigMF, WAV, NumPy or raw files.")],
    as_json: options.AsJson = False,
    annotate: Annotated[bool, typer.Option("--annotate", help="Add the records to the SigMF metadata.")] = False,
    plot: Annotated[
        Path | None, typer.Option(metavar="FILE", help="Draw a spectrogram with labelled boxes: PNG, JPEG, PDF or SVG.")
    ] = None,
    force: options.Force = False,
    rate: options.StatedRate = None,
    sample_format: options.StatedFormat = None,
    frequency: options.StatedFrequency = None,
    channel: options.FileChannel = None,
    array: Array = None,
    calibration: CalibrationFile = None,
    emitters: options.Emitters = None,
    mode: options.ModeChoice = Mode.HYBRID,
    top: options.Top = None,
    model: options.StandardsModel = None,
    false_alarm_rate: options.FalseAlarmRate = FALSE_ALARM_RATE,
    fft_size: options.FftSize = FFT_SIZE,
    jobs: Jobs = None,
    scheduler: Scheduler = None,
) -> None:
    """Detect and label the signals in recordings.

    --rate, --format and --frequency describe a raw file, or override wrong metadata.
    """
    from .array_options import open_for_scan
    from .results import Outputs

    described: dict[str, Any] = {"rate": rate, "sample_format": sample_format, "frequency": frequency}
    open_one = partial(open_for_scan, array=array, calibration=calibration, channel=channel, **described)
    outputs = Outputs(list(map(open_one, recordings)), as_json=as_json, annotate=annotate, plot=plot, overwrite=force)
    start = partial(_start, mode, top, model, emitters, fft_size=fft_size, false_alarm_rate=false_alarm_rate)
    if jobs or scheduler:
        from .spreading import spread

        with spread(recordings, open_one, start, jobs, scheduler) as finished:
            outputs.run(finished)
    else:
        outputs.run(start)


def _start(
    mode: Mode, top: int | None, model: Path | None, emitters: Path | None, recording: "Recording", **detector: Any
) -> "Scan":
    """Other processes may call this, so it takes nothing that is loaded."""
    from ..classify.hybrid import Analyser
    from ..scan import Scan

    if emitters is None:
        return Scan(recording, Analyser(mode, top, model), **detector)
    from ..emitters.identifying import EmitterIdentifier

    return Scan(recording, Analyser(mode, top, model), identify=EmitterIdentifier(emitters), **detector)
