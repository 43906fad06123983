"""rfsei train standards"""

import math
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from ..defaults import Arch, Device
from ..files import check_writable, write_atomically
from ..record import UNKNOWN
from ..standards import PACKAGES
from .messages import say, warn
from .options import FileChannel, Force
from .progress import progress_bar

if TYPE_CHECKING:
    from ..classify.examples import Examples

DEFAULT_SCENES, FEWEST_SCENES = 2400, 16
DEFAULT_EPOCHS = 12
FEWEST_STEPS = 200  # of the optimiser, which a small set reaches only with more epochs
STAND_IN_SCENES = 60  # of unknown signals, for recordings that label too few


def train_standards(
    out: Annotated[Path, typer.Option(metavar="MODEL.onnx", help="The model to write.")],
    data: Annotated[
        list[Path] | None, typer.Argument(metavar="[DATA]...", help="SigMF with core:label annotations, or folders.")
    ] = None,
    ignore: Annotated[list[str] | None, typer.Option(metavar="NAME", help="A label in DATA to leave out.")] = None,
    channel: FileChannel = None,
    seed: Annotated[
        int, typer.Option(metavar="N", min=0, max=2**32 - 1, help="Sets the signals and the first weights.")
    ] = 0,
    scenes: Annotated[
        int | None,
        typer.Option(
            metavar="N",
            min=FEWEST_SCENES,
            help=f"Scenes to simulate per standard.  [default: {DEFAULT_SCENES}; none with DATA]",
        ),
    ] = None,
    epochs: Annotated[
        int | None,
        typer.Option(
            metavar="N", min=1, help=f"Passes over the examples.  [default: {DEFAULT_EPOCHS}; more for a small set]"
        ),
    ] = None,
    arch: Annotated[Arch, typer.Option(help="Our features and network, or those of arXiv 2302.03749.")] = Arch.DEFAULT,
    device: Annotated[Device, typer.Option(help="Where the network is fitted.")] = Device.CPU,
    force: Force = False,
) -> None:
    """Train the CNN that guesses a signal's standard, on your labelled recordings, simulated signals, or both."""
    check_writable(out, overwrite=force)
    from ..classify import training

    training.check_device(device)
    if data:
        examples, signals = _recorded(data, ignore or [], channel, scenes, seed, arch)
    else:
        scenes = scenes or DEFAULT_SCENES
        examples, signals = _simulated(tuple(PACKAGES), scenes, seed, arch), {}
    epochs = epochs or max(DEFAULT_EPOCHS, FEWEST_STEPS // math.ceil(len(examples.labels) / training.BATCH))
    notes = {"scenes": scenes or 0} | ({"signals": signals} if data else {})
    with progress_bar("Fitting", epochs) as advance:
        trained = training.train(examples, epochs=epochs, seed=seed, device=device.value, notes=notes, on_epoch=advance)
    write_atomically(out, trained.model, overwrite=force)
    print(f"Wrote {out}: {len(examples.labels)} examples, threshold {trained.threshold:g}.")
    source = "your own and simulated signals" if data and scenes else "signals" if data else "simulated signals"
    print(f"Right on {source} that were held out, at all SNRs:")
    width = max(map(len, trained.accuracy))
    for label, accuracy in trained.accuracy.items():
        note = f"  {signals.get(label, 0)} recorded in all" if data else ""
        print(f"  {label:<{width}}  {accuracy:6.1%}{note}")


def _simulated(classes: tuple[str, ...], scenes: int, seed: int, arch: Arch) -> "Examples":
    from ..classify.examples import generate

    with progress_bar("Simulating", scenes) as advance:
        return generate(classes, scenes, seed, advance, arch)


def _recorded(
    data: list[Path],
    ignored: list[str],
    channel: int | None,
    scenes: int | None,
    seed: int,
    arch: Arch,
) -> tuple["Examples", dict[str, int]]:
    """Also return how many signals of each class were found."""
    from ..classify.labelled import FEWEST_SIGNALS, Labelled, check_counts, combine

    labelled, provided = Labelled.read(data, channel, ignored), (*PACKAGES, UNKNOWN) if scenes else ()
    try:
        check_counts(labelled.counts(), provided, "labels")
        with progress_bar("Detecting", len(labelled.recordings)) as advance:
            signals = labelled.signals(seed, advance, arch)
    finally:  # these may be why there are too few
        warn(*labelled.notes())
    counts = {name: len(found) for name, found in signals.items()}
    check_counts(counts, provided, "labelled signals were detected")
    simulated = None
    if scenes:
        simulated = _simulated(tuple(PACKAGES), scenes, seed, arch)
    elif counts.get(UNKNOWN, 0) < FEWEST_SIGNALS:
        say(f"Fewer than {FEWEST_SIGNALS} signals are labelled {UNKNOWN!r}, so simulated ones are added.")
        simulated = _simulated((), STAND_IN_SCENES, seed, arch)
    return combine(signals, simulated, arch), counts
