"""rfsei train emitters"""

import shutil
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from ..defaults import Device
from ..emitters.recipe import DEFAULT, Recipe
from ..files import check_writable, write_atomically
from .emitter_options import Ignore, Names, SplitBy, opened_data, split_note
from .options import FileChannel, Force
from .progress import share_bar
from .simulation_options import snr_range

if TYPE_CHECKING:
    from ..emitters.scoring import Scores

NOTABLE = 0.1  # a difference in accuracy that is worth a word


def train_emitters(
    data: Annotated[list[Path], typer.Argument(metavar="DATA...", help="An export, or SigMF with core:label.")],
    out: Annotated[Path, typer.Option(metavar="MODEL.onnx", help="The model to write.")],
    arch: Annotated[
        str, typer.Option(metavar="NAME", help="default, cnn, fullconv, lstm, cldnn, ensemble or FILE.py:FACTORY.")
    ] = DEFAULT,
    seed: Annotated[
        int, typer.Option(metavar="N", min=0, max=2**32 - 1, help="Sets the noise and the first weights.")
    ] = 0,
    snr: Annotated[
        str | None,
        typer.Option(metavar="DB|LOW:HIGH", help="The SNR at which noise is added in training.  [default: -10:45]"),
    ] = None,
    frames_per_emitter: Annotated[
        int | None, typer.Option(metavar="N", min=1, help="The most frames of each radio to train on.")
    ] = None,
    epochs: Annotated[
        int, typer.Option(metavar="N", min=1, help="The most passes of a network over the frames.")
    ] = Recipe.epochs,
    steps: Annotated[
        int | None, typer.Option(metavar="N", min=1, help="The most batches of 64, in place of --epochs.")
    ] = None,
    opening: Annotated[
        bool, typer.Option(help="Let the default model learn a burst's first 512 samples, with any address in them.")
    ] = True,
    split_by: SplitBy = None,
    names: Names = None,
    ignore: Ignore = None,
    channel: FileChannel = None,
    device: Annotated[Device, typer.Option(help="Where the model is fitted.")] = Device.CPU,
    force: Force = False,
) -> None:
    """Train a model that tells radios apart.

    If a network's training is killed, the same command goes on from its last checkpoint.
    """
    recipe = Recipe(
        arch=arch,
        seed=seed,
        snr_db=snr_range(snr) if snr else None,
        frames_per_emitter=frames_per_emitter,
        epochs=epochs,
        steps=steps,
        opening=opening,
        device=device.value,
    )
    check_writable(out, overwrite=force)
    from ..emitters.exporting import Reading
    from ..emitters.scoring import score
    from ..emitters.training import train
    from ..emitters.writing import Layout

    reading, layout = (
        Reading(channel=channel, names=names, ignored=ignore or ()),
        Layout(split_by=split_by or "recording"),
    )
    checkpoints = out.with_name(f".{out.name}.rfsei-checkpoints")
    with opened_data(data, out, reading, layout, {}) as dataset:
        with share_bar("Training") as show:
            trained = train(dataset, recipe, checkpoints=checkpoints, on_progress=show)
        write_atomically(out, trained.onnx, overwrite=force)
        shutil.rmtree(checkpoints, ignore_errors=True)
        print(f"Wrote {out}: {len(trained.model.classes)} emitters, from {len(trained.training)} training bursts.")
        if scores := score(trained.model, trained.training, trained.test):
            print(f"On {scores.bursts} test bursts, {split_note(dataset.export.held_out_by)}:")
            _print_scores(scores, 1 / len(trained.model.classes))


def _print_scores(scores: "Scores", chance: float) -> None:
    rows = {
        "right": scores.right,
        "right without the opening": scores.right_without_opening,
        "by power alone": scores.by_power,
        "by frequency offset alone": scores.by_carrier,
        "by chance": chance,
        "not called unknown": scores.accepted,
    }
    for name, share in rows.items():
        if share is not None:
            print(f"  {name:<26}{share:7.1%}")
    if scores.by_power > max(chance + NOTABLE, (scores.right + chance) / 2):
        print("Power alone tells them apart, so the model may have learnt the room. Move the radios, and test again.")
    if scores.right_without_opening is not None and scores.right > scores.right_without_opening + NOTABLE:
        print("It leans on the first 512 samples. If they hold an address, which can be forged, use --no-opening.")
