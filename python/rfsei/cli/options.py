"""Reading quantities as people type them, and the options that several commands share."""

import re
from pathlib import Path
from typing import Annotated

import typer

from ..defaults import Mode

HERTZ = {"": 1.0, "k": 1e3, "m": 1e6, "g": 1e9}
SECONDS = {"": 1.0, "ms": 1e-3, "s": 1.0, "m": 60.0, "min": 60.0, "h": 3600.0, "d": 86400.0}
_NUMBER = r"([-+]?(?:\d[\d_]*\.?\d*|\.\d+)(?:e[-+]?\d+)?)\s*"


def hertz(text: str) -> float:
    """Read 2400000, 2.4e6, 2.4M, 2.4 MHz or 2.4MS/s."""
    parts = re.fullmatch(_NUMBER + "([kmg]?)(?:hz|s/s|sps)?", text.strip().lower())
    if not parts:
        raise typer.BadParameter(f"{text!r} is not a number of hertz, such as 2400000, 2.4e6 or 2.4M")
    return round(float(parts[1].replace("_", "")) * HERTZ[parts[2]], 6)


def seconds(text: str | float) -> float:
    """Read 90, 120ms, 30min or 8h. An option's default comes as a number."""
    parts = re.fullmatch(_NUMBER + "([a-z]*)", str(text).strip().lower())
    if not parts or parts[2] not in SECONDS:
        raise typer.BadParameter(f"{text!r} is not a time, such as 120ms, 90s, 30min or 8h")
    return float(parts[1].replace("_", "")) * SECONDS[parts[2]]


# Results
AsJson = Annotated[bool, typer.Option("--json", help="Print one JSON record per line, not a table.")]
Force = Annotated[bool, typer.Option("--force", help="Replace the output if it exists.")]

# A recording that is a raw file, or has wrong metadata
StatedRate = Annotated[
    float | None, typer.Option(parser=hertz, metavar="HZ", help="A file's sample rate, such as 2.4M.")
]
StatedFormat = Annotated[
    str | None, typer.Option("--format", metavar="TYPE", help="A file's SigMF sample type, such as cu8 or cf32_le.")
]
StatedFrequency = Annotated[
    float | None, typer.Option(parser=hertz, metavar="HZ", help="A file's tuned frequency, such as 2.44G.")
]
FileChannel = Annotated[int | None, typer.Option(metavar="N", help="Which of a file's channels, from 0.")]

# A radio
RadioName = Annotated[
    str,
    typer.Option(
        "--radio",
        metavar="NAME",
        help="auto (the first on USB), uhd[:ARGS], rtlsdr, hackrf, pluto, soapy:ARGS, a ZeroMQ address such as "
        "tcp://127.0.0.1:5555, a recording to replay, demo, or simulated (a tunable one).",
    ),
]
Frequency = Annotated[float | None, typer.Option(parser=hertz, metavar="HZ", help="Where to tune, such as 2.44G.")]
Rate = Annotated[
    float | None, typer.Option(parser=hertz, metavar="HZ", help="Sample rate.  [default: one that suits the radio]")
]
Gain = Annotated[float | None, typer.Option(metavar="DB", help="Gain.  [default: a moderate one for the radio]")]
Ppm = Annotated[float, typer.Option(metavar="N", help="How fast the radio's oscillator runs, in parts per million.")]
Antenna = Annotated[str | None, typer.Option(metavar="PORT", help="The radio's antenna port, such as RX2.")]
Duration = Annotated[
    float | None,
    typer.Option(parser=seconds, metavar="TIME", help="End after this long, such as 90s or 8h.  [default: at Ctrl-C]"),
]

# The scan
ModeChoice = Annotated[
    Mode, typer.Option(help="hybrid: the CNN orders the verifiers. expert: no CNN. cnn: no verifiers or proofs.")
]
Top = Annotated[int | None, typer.Option(metavar="K", min=1, help="Try only the CNN's K best standards.")]
StandardsModel = Annotated[
    Path | None,
    typer.Option(metavar="MODEL.onnx", help="A CNN from `rfsei train standards`.  [default: the shipped one]"),
]
Emitters = Annotated[
    Path | None,
    typer.Option(metavar="MODEL.onnx", help="Name each signal's radio, with a model from `rfsei train emitters`."),
]
FalseAlarmRate = Annotated[float, typer.Option(metavar="PER_S", help="Most detections per second of pure noise.")]
FftSize = Annotated[int, typer.Option(metavar="N", help="The detector's bins across the band.")]
