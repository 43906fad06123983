"""Training a model of emitters, and one of standards from labelled recordings."""

from pathlib import Path

from gnuradio import rfsei

from gnuradio.rfsei.classify.labelled import Labelled, combine
from gnuradio.rfsei.emitters.recipe import Recipe
from gnuradio.rfsei.simulate.singles import single

from .cases import Case, Size, kept
from .fleets import RADIOS, RADIOS_UNIT, radios, trained
from .measuring import Call, Command
from .recordings import files_in, scanned

CLASSES = ("wifi", "ble", "fsk")
EPOCHS = 4


@kept
def labelled(folder: Path, size: Size) -> Path:
    for name in CLASSES:
        for number in range(size.count):
            single(name, number, size.seed, (20, 30)).write(folder / f"{name}_{number:05}", "Simulated")
    return folder


def standards_model(folder: Path) -> bytes:
    from gnuradio.rfsei.classify.training import train  # PyTorch is slow to import

    return train(combine(Labelled.read([folder]).signals(seed=0), None), epochs=EPOCHS).model


def guessed(folder: Path) -> int:
    analyser = rfsei.Analyser("cnn")
    return sum(scanned(path, analyser) for path in files_in(folder))


def train_command(kind: str, *options: object) -> Command:
    return Command(lambda path: ["rfsei", "train", kind, path, "--out", "model.onnx", *options])


CLDNN = Call(lambda path: trained(path, Recipe(arch="cldnn", epochs=1)))
EMITTERS = {"library": Call(lambda path: trained(path, Recipe())), "command": train_command("emitters")}
STANDARDS = {"library": Call(standards_model), "command": train_command("standards", "--epochs", EPOCHS)}
CASES = [
    Case("train-emitters", RADIOS, RADIOS_UNIT, radios, "one epoch of the paper's CLDNN", CLDNN, EMITTERS),
    Case("train-standards", 8, "files of each of 3 classes", labelled, "scanning them", Call(guessed), STANDARDS),
]
