"""rfsei scan"""

from pathlib import Path
from typing import Annotated

import typer

from ..defaults import FALSE_ALARM_RATE, FFT_SIZE, Mode
from .array_options import Array
from .options import hertz


def scan(
    recordings: Annotated[list[str], typer.Argument(metavar="RECORDING...", help="SigMF, WAV or raw files.")],
    as_json: Annotated[bool, typer.Option("--json", help="Print one JSON record per line, not a table.")] = False,
    annotate: Annotated[bool, typer.Option("--annotate", help="Add the records to the SigMF metadata.")] = False,
    plot: Annotated[Path | None, typer.Option(metavar="FILE", help="Draw a spectrogram with labelled boxes.")] = None,
    force: Annotated[bool, typer.Option("--force", help="Replace the picture if it exists.")] = False,
    rate: Annotated[float | None, typer.Option(parser=hertz, metavar="HZ", help="Sample rate, such as 2.4M.")] = None,
    sample_format: Annotated[
        str | None, typer.Option("--format", metavar="TYPE", help="SigMF sample type, such as cu8 or cf32_le.")
    ] = None,
    frequency: Annotated[float | None, typer.Option(parser=hertz, metavar="HZ", help="Tuned frequency.")] = None,
    channel: Annotated[int | None, typer.Option(metavar="N", help="Which of several channels, from 0.")] = None,
    array: Array = None,
    calibration: Annotated[
        Path | None, typer.Option(metavar="FILE", help="The channels' gains and phases, from `rfsei calibrate`.")
    ] = None,
    mode: Annotated[
        Mode, typer.Option(help="hybrid: the CNN orders the verifiers. expert: no CNN. cnn: no verifiers or proofs.")
    ] = Mode.HYBRID,
    top: Annotated[int | None, typer.Option(metavar="K", min=1, help="Try only the CNN's K best standards.")] = None,
    model: Annotated[Path | None, typer.Option(metavar="FILE", help="A CNN from `rfsei train standards`.")] = None,
    false_alarm_rate: Annotated[
        float, typer.Option(metavar="PER_S", help="Most detections per second of pure noise.")
    ] = FALSE_ALARM_RATE,
    fft_size: Annotated[int, typer.Option(metavar="N", help="The detector's bins across the band.")] = FFT_SIZE,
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
