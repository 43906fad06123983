"""rfsei evaluate"""

from collections.abc import Callable, Iterator
from dataclasses import asdict
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from ..errors import RfseiError, SettingError, require_choice, require_range
from ..files import check_writable
from ..studies.trial import MOST_SNRS, Trial
from .emitter_options import Names, opened_data, split_note
from .messages import say, warn
from .options import FileChannel, Force
from .progress import share_bar

if TYPE_CHECKING:
    import pandas as pd

Progress = Callable[[float], object]


def evaluate(
    data: Annotated[list[Path], typer.Argument(metavar="DATA...", help="An export, or SigMF with core:label.")],
    out: Annotated[Path, typer.Option(metavar="TABLE.csv", help="The predictions to write.")],
    model: Annotated[
        Path | None,
        typer.Option(metavar="MODEL.onnx", help="A model of emitters or of standards.  [default: the shipped CNN]"),
    ] = None,
    snr: Annotated[
        str, typer.Option(metavar="LOW:HIGH:STEP|A,B,...", help="The SNRs that added noise gives, in dB.")
    ] = "-10:40:5",
    frames: Annotated[str, typer.Option(metavar="A,B,...", help="How many frames to aggregate.")] = "4,16,64,244",
    bursts: Annotated[
        int | None, typer.Option(metavar="N", min=1, help="The most bursts of each class to test.")
    ] = None,
    split: Annotated[
        str, typer.Option(metavar="NAME", help="Which part of an export: test, validation, train or all.")
    ] = "test",
    seed: Annotated[int, typer.Option(metavar="N", min=0, max=2**32 - 1, help="Sets the noise.")] = 0,
    names: Names = None,
    channel: FileChannel = None,
    force: Force = False,
) -> None:
    """Test a model over SNR, and write the table that `rfsei confusion` reads.

    Recordings are tested whole, so they must not be those that the model was trained on.
    """
    trial = Trial(snr_db=_snrs(snr), frames=_frames(frames), bursts=bursts, seed=seed)
    check_writable(out, overwrite=force)
    from ..studies.predictions import AccuracyTable, write_predictions

    accuracy = AccuracyTable()
    with share_bar("Testing") as show:
        if model and _is_emitter_model(model):
            parts = _emitters(model, data, out, split, names, channel, trial, show)
        else:
            parts = _standards(model, data, channel, trial, show)
        write_predictions(out, map(accuracy.add, parts), overwrite=force)
    print(accuracy)
    say(f"Wrote {out}. See where the errors go with `rfsei confusion`.")


def _snrs(text: str) -> tuple[float, ...]:
    try:
        if ":" not in text:
            return tuple(map(float, text.split(",")))
        low, high, step = map(float, text.split(":") if text.count(":") > 1 else (*text.split(":"), "5"))
        count = int((high - low) / step + 1e-9) + 1
    except (ValueError, ArithmeticError):
        raise SettingError(f"--snr is {text!r}, but must be like -10:40:5 or 0,10,20") from None
    require_range("the number of SNRs", count, 1, MOST_SNRS)
    return tuple(round(low + step * place, 6) for place in range(count))


def _frames(text: str) -> tuple[int, ...]:
    try:
        return tuple(map(int, text.split(",")))
    except ValueError:
        raise SettingError(f"--frames is {text!r}, but must be whole numbers, such as 4,16,64") from None


def _is_emitter_model(path: Path) -> bool:
    from ..classify.inference import open_session, refusing_bad_model
    from ..classify.metadata import read_field
    from ..emitters.card import KIND

    with refusing_bad_model(path, "emitter or standards", "rfsei train"):
        return read_field(open_session(path.read_bytes()).get_modelmeta().custom_metadata_map, "kind") == KIND


def _emitters(
    path: Path,
    data: list[Path],
    out: Path,
    split: str,
    names: str | None,
    channel: int | None,
    trial: Trial,
    show: Progress,
) -> Iterator["pd.DataFrame"]:
    from ..emitters.dataset import SPLITS, is_export
    from ..emitters.exporting import Reading
    from ..emitters.model import EmitterModel
    from ..emitters.writing import Layout
    from ..studies.emitter_trial import emitter_predictions, testable

    require_choice("--split", split, [*SPLITS, "all"])
    model = EmitterModel.load(path)
    reading, layout = Reading(channel=channel, names=names), Layout(frame_length=model.frame_length)
    with opened_data(data, out, reading, layout, asdict(model.channel)) as dataset:
        note = "which must not be the model's training bursts"
        if is_export(data[0]) and split != "all":
            dataset = dataset.where(split=split)
            note = split_note(dataset.export.held_out_by) if split == "test" else f"of the {split} split"
        test = testable(model, dataset, trial)
        if strangers := sorted({*dataset.emitters} - {*model.classes}):
            warn(f"{len(strangers)} emitter(s) that the model does not know are left out, such as {strangers[0]!r}")
        say(f"Testing on {len(test)} bursts, {note}.")
        yield from emitter_predictions(model, test, trial, show)


def _standards(
    path: Path | None, data: list[Path], channel: int | None, trial: Trial, show: Progress
) -> Iterator["pd.DataFrame"]:
    from ..classify.cnn import StandardsCnn
    from ..classify.labelled import Labelled
    from ..emitters.dataset import is_export
    from ..record import UNKNOWN
    from ..studies.standards_trial import standards_predictions

    if any(map(is_export, data)):
        raise RfseiError(f"{data[0]}: is an export of emitters' bursts. Give their model with --model.")
    cnn, labelled = StandardsCnn(path), Labelled.read(data, channel)
    known = {*cnn.classes, UNKNOWN}
    if not known & {*labelled.counts()}:
        raise RfseiError(
            f"{data[0]}: no label is one of the model's classes ({', '.join(cnn.classes)}). "
            "If the labels name radios, give their model with --model."
        )
    if others := sorted({*labelled.counts()} - known):
        listed = ", ".join(map(repr, others[:20]))
        warn(f"these labels are none of the model's classes, and count as {UNKNOWN}: {listed}")
    yield from standards_predictions(cnn, labelled, trial, show)
    warn(*labelled.notes())
