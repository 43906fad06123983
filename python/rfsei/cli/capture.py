"""rfsei capture"""

from pathlib import Path
from typing import Annotated

import typer

from . import options


def capture(
    out: Annotated[Path, typer.Argument(metavar="NAME", help="The SigMF pair to write.")],
    radio: options.RadioName = "auto",
    frequency: options.Frequency = None,
    rate: options.Rate = None,
    gain: options.Gain = None,
    ppm: options.Ppm = 0.0,
    antenna: options.Antenna = None,
    channels: Annotated[int, typer.Option(metavar="N", help="Record this many of the radio's channels.")] = 1,
    duration: options.Duration = None,
    bursts: Annotated[bool, typer.Option("--bursts", help="Keep only the samples of detected bursts.")] = False,
    emitter: Annotated[
        str | None, typer.Option(metavar="NAME", help="Label the bursts with this transmitter's name, for training.")
    ] = None,
    only: Annotated[
        str | None, typer.Option(metavar="LABEL", help="Keep or label only this kind of burst, such as ble or wifi.")
    ] = None,
    force: options.Force = False,
) -> None:
    """Record a radio as SigMF, until Ctrl-C.

    What was recorded opens even after a kill or a full disk.
    """
    from ..live.recorder import Recorder
    from ..radios import RadioSettings
    from .messages import say
    from .receiving import receiving

    settings = RadioSettings(radio, frequency, rate, gain, ppm, antenna, channels)
    recorder = Recorder(out, settings, bursts=bursts, emitter=emitter, only=only, overwrite=force)
    with receiving(settings, duration) as receiver:
        try:
            recorder.record(receiver)
        finally:
            say(f"In all, {receiver.backlog.counts.summary()}.")
    if emitter and not bursts:
        say("Finding the bursts to label.")
        recorder.label()
    say(recorder.summary())
    recorder.raise_error()  # only now, so that what was recorded is labelled
    receiver.raise_error()
