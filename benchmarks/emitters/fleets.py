"""The simulated fleets and the models that the benchmarks share. They are kept in a folder, so a run can resume."""

import argparse
import json
import time
from pathlib import Path

from gnuradio.rfsei.emitters.dataset import Dataset, is_export
from gnuradio.rfsei.emitters.exporting import export
from gnuradio.rfsei.emitters.model import EmitterModel
from gnuradio.rfsei.emitters.recipe import Recipe
from gnuradio.rfsei.emitters.training import train
from gnuradio.rfsei.emitters.writing import Layout
from gnuradio.rfsei.simulate.fleet import Fleet

FRAMES_PER_EMITTER = 1562
ONE_RECEIVER = Fleet(receivers=1, bursts=70)
LATER = Fleet(receivers=1, bursts=16, takes=1, gap=0, day=3)


def work_folder(description: str | None) -> Path:
    parser = argparse.ArgumentParser(description=description)
    parser.add_argument("folder", type=Path, help="for the fleet and the models: some 3 GB")
    return parser.parse_args().folder


def exported(folder: Path, fleet: Fleet = ONE_RECEIVER, layout: Layout | None = None) -> Dataset:
    if not is_export(folder / "export"):
        export(fleet.write(folder / "fleet", overwrite=True), folder / "export", layout=layout)
    return Dataset.open(folder / "export")


def trained(folder: Path, name: str, data: Dataset, **recipe: object) -> tuple[EmitterModel, float]:
    """Return the model, and the CPU seconds that its training took."""
    path, timing = folder / f"{name}.onnx", folder / f"{name}.json"
    if not timing.exists():
        start = time.process_time()
        result = train(
            data, Recipe(frames_per_emitter=FRAMES_PER_EMITTER, **recipe), checkpoints=folder / "checkpoints"
        )
        path.write_bytes(result.onnx)
        timing.write_text(json.dumps(time.process_time() - start))
    return EmitterModel.load(path), json.loads(timing.read_text())
