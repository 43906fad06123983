"""rfsei identify"""

from pathlib import Path
from typing import Annotated

import typer

from ..display.text import printable
from ..record import Record
from .messages import warn
from .options import AsJson, FileChannel, StatedFormat, StatedFrequency, StatedRate


def identify(
    recordings: Annotated[list[str], typer.Argument(metavar="RECORDING...", help="SigMF, WAV or raw files.")],
    model: Annotated[Path, typer.Option(metavar="MODEL.onnx", help="From `rfsei train emitters`.")],
    as_json: AsJson = False,
    closed_set: Annotated[bool, typer.Option("--closed-set", help="Always name the best emitter.")] = False,
    rule: Annotated[
        str | None,
        typer.Option(
            metavar="joint|sum|multinomial", help="How a burst's frames are joined.  [default: the model's best]"
        ),
    ] = None,
    rate: StatedRate = None,
    sample_format: StatedFormat = None,
    frequency: StatedFrequency = None,
    channel: FileChannel = None,
) -> None:
    """Name the radio of each annotated burst, or of each detected burst where there are no annotations."""
    from ..emitters.identifying import EmitterIdentifier
    from ..emitters.marks import annotated
    from ..recordings import open_recording

    identifier = EmitterIdentifier(model, closed_set, rule)
    opened = [
        open_recording(path, rate=rate, sample_format=sample_format, frequency=frequency, channel=channel)
        for path in recordings
    ]
    for recording in opened:
        if not as_json:
            print(f"{printable(recording.path)}\n{'Start':>12} {'Samples':>10} {'SNR':>7} {'Score':>6}  Emitter")
        unjudged, labels = 0, {} if as_json else dict(enumerate(mark.name for mark in annotated(recording)))
        for record in identifier.records(recording):
            print(record.to_json() if as_json else _row(record, labels.get(record.signal_id)))
            unjudged += record.emitter is None
        reason = f"{recording.path}: {unjudged} burst(s) are too short for the model, or lie outside its channel"
        warn(*recording.warnings(), *identifier.mismatches(recording), *[reason] * bool(unjudged))


def _row(record: Record, label: str | None) -> str:
    verdict = "" if record.emitter is None else f" {record.emitter_score:6.2f}  {record.emitter}"
    if label and label != record.emitter:
        verdict += f"  (labelled {printable(label)})"
    return f"{record.sample_start:12} {record.sample_count:10} {record.snr_db:4.0f} dB{verdict}"
