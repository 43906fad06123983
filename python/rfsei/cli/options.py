"""Reading quantities as people type them, and the options that several commands share."""

import re
from pathlib import Path
from typing import Annotated

import typer

from ..defaults import Mode

MULTIPLIERS = {"": 1.0, "k": 1e3, "m": 1e6, "g": 1e9}


def hertz(text: str) -> float:
    """Read 2400000, 2.4e6, 2.4M, 2.4 MHz or 2.4MS/s."""
    parts = re.fullmatch(r"\s*([-+]?(?:\d[\d_]*\.?\d*|\.\d+)(?:e[-+]?\d+)?)\s*([kmg]?)(?:hz|s/s|sps)?\s*", text.lower())
    if not parts:
        raise typer.BadParameter(f"{text!r} is not a number of hertz, such as 2400000, 2.4e6 or 2.4M")
    return round(float(parts[1].replace("_", "")) * MULTIPLIERS[parts[2]], 6)


RadioName = Annotated[
    str,
    typer.Option(
        "--radio",
        metavar="NAME",
        help="auto (the first on USB), uhd[:ARGS], rtlsdr, hackrf, pluto, soapy:ARGS, a ZeroMQ address such as "
        "tcp://127.0.0.1:5555, a recording to replay, demo, or simulated (a tunable one).",
    ),
]
Frequency = Annotated[float | None, typer.Option(parser=hertz, metavar="HZ", help="Tuned frequency, such as 2.44G.")]
Rate = Annotated[
    float | None, typer.Option(parser=hertz, metavar="HZ", help="Sample rate. By default, one that suits the radio.")
]
Gain = Annotated[float | None, typer.Option(metavar="DB", help="Gain. By default, a moderate one for the radio.")]
Ppm = Annotated[float, typer.Option(metavar="N", help="How fast the radio's oscillator runs, in parts per million.")]
Antenna = Annotated[str | None, typer.Option(metavar="PORT", help="The radio's antenna port, such as RX2.")]
Duration = Annotated[
    float | None, typer.Option(metavar="S", help="End after this many seconds. By default, at Ctrl-C.")
]

ModeChoice = Annotated[
    Mode, typer.Option(help="hybrid: the CNN orders the verifiers. expert: no CNN. cnn: no verifiers or proofs.")
]
Top = Annotated[int | None, typer.Option(metavar="K", min=1, help="Try only the CNN's K best standards.")]
StandardsModel = Annotated[Path | None, typer.Option(metavar="FILE", help="A CNN from `rfsei train standards`.")]
FalseAlarmRate = Annotated[float, typer.Option(metavar="PER_S", help="Most detections per second of pure noise.")]
FftSize = Annotated[int, typer.Option(metavar="N", help="The detector's bins across the band.")]
