"""Reading quantities as people type them, and the options of every command that uses a radio."""

import re
from typing import Annotated

import typer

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
        "tcp://127.0.0.1:5555, a recording to replay, or demo.",
    ),
]
Frequency = Annotated[float | None, typer.Option(parser=hertz, metavar="HZ", help="Tuned frequency, such as 2.44G.")]
Rate = Annotated[
    float | None, typer.Option(parser=hertz, metavar="HZ", help="Sample rate. By default, one that suits the radio.")
]
Gain = Annotated[float | None, typer.Option(metavar="DB", help="Gain. By default, a moderate one for the radio.")]
Ppm = Annotated[float, typer.Option(metavar="N", help="How fast the radio's oscillator runs, in parts per million.")]
Antenna = Annotated[str | None, typer.Option(metavar="PORT", help="The radio's antenna port, such as RX2.")]
