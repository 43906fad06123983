"""rfsei enroll"""

from dataclasses import asdict
from pathlib import Path
from typing import Annotated

import typer

from ..errors import require_choice
from ..files import check_writable, write_atomically
from .emitter_options import Ignore, Names, opened_data
from .options import FileChannel, Force, StatedFormat, StatedFrequency, StatedRate


def enroll(
    recordings: Annotated[
        list[Path], typer.Argument(metavar="RECORDING...", help="Recordings with a few bursts of each new radio.")
    ],
    model: Annotated[Path, typer.Option(metavar="MODEL.onnx", help="A default model from `rfsei train emitters`.")],
    out: Annotated[Path, typer.Option(metavar="MODEL.onnx", help="The model to write.")],
    name: Annotated[
        str | None,
        typer.Option(
            "--emitter",
            "--name",
            metavar="NAME",
            help="The radio that sent every burst.  [default: each annotation's core:label]",
        ),
    ] = None,
    names: Names = None,
    only: Annotated[
        list[str] | None, typer.Option(metavar="NAME", help="Enrol only this radio, of those that are labelled.")
    ] = None,
    ignore: Ignore = None,
    replace: Annotated[bool, typer.Option("--replace", help="Enrol anew a radio that the model has.")] = False,
    rate: StatedRate = None,
    sample_format: StatedFormat = None,
    frequency: StatedFrequency = None,
    channel: FileChannel = None,
    force: Force = False,
) -> None:
    """Add radios to a model from a few bursts each, with no retraining."""
    check_writable(out, overwrite=force)
    from ..emitters.enrolling import enrol
    from ..emitters.exporting import Reading
    from ..emitters.model import EmitterModel
    from ..emitters.writing import Layout

    loaded = EmitterModel.load(model)
    reading = Reading(
        rate=rate,
        sample_format=sample_format,
        frequency=frequency,
        channel=channel,
        names=names,
        emitter=name and name.strip(),
        ignored=ignore or (),
    )
    layout = Layout(frame_length=loaded.frame_length)
    with opened_data(recordings, out, reading, layout, asdict(loaded.channel)) as data:
        for wanted in only or ():
            require_choice("--only", wanted, list(data.emitters))
        chosen = data.where(emitter=only) if only else data
        write_atomically(out, enrol(model.read_bytes(), loaded, chosen, replace), overwrite=force)
        print(f"Wrote {out}: enrolled {', '.join(chosen.emitters)} from {len(chosen)} burst(s).")
