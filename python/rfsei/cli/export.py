"""rfsei export"""

from pathlib import Path
from typing import Annotated

import typer

from ..emitters.parts import Part
from ..errors import SettingError
from .emitter_options import Ignore, Names, SplitBy, split_note
from .messages import warn
from .options import FileChannel, Force, StatedFormat, StatedFrequency, StatedRate, hertz
from .progress import progress_bar


def export(
    recordings: Annotated[
        list[Path], typer.Argument(metavar="RECORDING...", help="Recordings, folders of SigMF, or NumPy or HDF5 files.")
    ],
    out: Annotated[Path, typer.Option(metavar="DIR", help="The folder to write.")],
    frame_length: Annotated[int, typer.Option(metavar="N", help="Samples in a frame.")] = 128,
    part: Annotated[
        str, typer.Option(metavar="all|transient|preamble|bulk", help="The part of each burst to keep.")
    ] = "all",
    transient_end: Annotated[
        int, typer.Option(metavar="N", help="The sample at which the transient ends.")
    ] = Part.transient_end,
    preamble_end: Annotated[
        int, typer.Option(metavar="N", help="The sample at which the preamble ends.")
    ] = Part.preamble_end,
    split_by: SplitBy = None,
    hold_out: Annotated[
        list[str] | None, typer.Option(metavar="VALUE", help="A value of the --split-by column to test on.")
    ] = None,
    names: Names = None,
    column: Annotated[
        list[str] | None, typer.Option(metavar="NAME=KEY", help="A label column, from an array or a SigMF key.")
    ] = None,
    samples: Annotated[str | None, typer.Option(metavar="KEY", help="The array that holds the bursts.")] = None,
    ignore: Ignore = None,
    chop: Annotated[
        int | None, typer.Option(metavar="FRAMES", min=1, help="Cut continuous signals into bursts this long.")
    ] = None,
    channel_rate: Annotated[
        float | None,
        typer.Option(parser=hertz, metavar="HZ", help="The model's sample rate.  [default: the recordings' lowest]"),
    ] = None,
    channel_frequency: Annotated[
        float | None,
        typer.Option(parser=hertz, metavar="HZ", help="The radios' nominal frequency.  [default: as tuned]"),
    ] = None,
    channel_spacing: Annotated[
        float | None,
        typer.Option(parser=hertz, metavar="HZ", help="The distance between the channels of radios that hop."),
    ] = None,
    rate: StatedRate = None,
    sample_format: StatedFormat = None,
    frequency: StatedFrequency = None,
    channel: FileChannel = None,
    force: Force = False,
) -> None:
    """Turn bursts that are labelled with their radio into training, validation and test frames."""
    from ..emitters import exporting
    from ..emitters.dataset import SPLITS
    from ..emitters.writing import Layout

    reading = exporting.Reading(
        rate=rate,
        sample_format=sample_format,
        frequency=frequency,
        channel=channel,
        names=names,
        samples=samples,
        columns=dict(map(_column, column or ())),
        ignored=ignore or (),
        chop=chop,
    )
    kept = Part(part, transient_end, preamble_end)
    layout = Layout(frame_length=frame_length, part=kept, split_by=split_by or "recording", hold_out=hold_out or ())
    chosen = {"sample_rate": channel_rate, "frequency_hz": channel_frequency, "spacing_hz": channel_spacing}
    with progress_bar("Exporting") as advance:
        summary = exporting.export(recordings, out, reading, layout, chosen, overwrite=force, on_file=advance)
    warn(*summary.warnings)
    print(f"Wrote {out}: {summary.frames} frames of {frame_length} samples from {summary.emitters} emitters.")
    print(", ".join(f"{count} {name}" for name, count in zip(SPLITS, summary.bursts, strict=True)), "bursts.")
    print(f"The test bursts are {split_note(summary.held_out_by)}.")


def _column(text: str) -> tuple[str, str]:
    name, _, key = map(str.strip, text.partition("="))
    if not name:
        raise SettingError(f"--column is {text!r}, but must be NAME=KEY, such as emitter=labels")
    return name, key or name
