"""rfsei scan"""

from functools import partial
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any

import typer

from ..defaults import FALSE_ALARM_RATE, FFT_SIZE, Mode
from .array_options import Array, CalibrationFile, StatedFormat, StatedFrequency, StatedRate
from .job_options import Jobs, Scheduler
from .options import FalseAlarmRate, FftSize, ModeChoice, StandardsModel, Top

if TYPE_CHECKING:
    from ..recordings import Recording
    from ..scan import Scan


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
    emitters: Annotated[
        Path | None, typer.Option(metavar="MODEL", help="Name each signal's radio, by `rfsei train emitters`.")
    ] = None,
    mode: ModeChoice = Mode.HYBRID,
    top: Top = None,
    model: StandardsModel = None,
    false_alarm_rate: FalseAlarmRate = FALSE_ALARM_RATE,
    fft_size: FftSize = FFT_SIZE,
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
