"""The simulated radios, and the models of them, that several features take."""

from pathlib import Path

from gnuradio.rfsei.emitters.dataset import Dataset
from gnuradio.rfsei.emitters.exporting import export
from gnuradio.rfsei.emitters.recipe import Recipe
from gnuradio.rfsei.files import write_atomically
from gnuradio.rfsei.simulate.fleet import Fleet

from .cases import Size, kept

FRAMES = 16  # in a burst
RADIOS, BURSTS = 2, 10
RADIOS_UNIT = f"radios with {BURSTS} bursts of {FRAMES} frames"
BURSTS_UNIT = f"bursts of {FRAMES} frames"


@kept
def radios(folder: Path, size: Size) -> Path:
    """An export of that many radios."""
    fleet = Fleet(radios=max(size.count, 2), receivers=1, bursts=BURSTS, frames=FRAMES, seed=size.seed)
    export(fleet.write(folder / "fleet"), folder / "export")
    return folder / "export"


@kept
def bursts(folder: Path, size: Size) -> Path:
    """A later recording of the first RADIOS radios, with that many bursts in all."""
    each = -(-size.count // RADIOS)
    fleet = Fleet(radios=RADIOS, receivers=1, bursts=each, takes=1, frames=FRAMES, gap=256, seed=size.seed, day=1)
    return fleet.write(folder)[0]


@kept
def model(folder: Path, size: Size, arch: str) -> Path:
    """A network gets only two steps, since how well it has learnt does not change its speed."""
    return write_atomically(folder / "model.onnx", trained(radios(size), Recipe(arch=arch, steps=2)))


def trained(path: Path, recipe: Recipe) -> bytes:
    from gnuradio.rfsei.emitters.training import train  # PyTorch is slow to import

    return train(Dataset.open(path), recipe).onnx
