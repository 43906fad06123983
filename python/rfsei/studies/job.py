"""One cell's work: train a model, and test it. Its files are named by all that they depend on."""

import hashlib
import json
import time
from dataclasses import asdict, dataclass
from pathlib import Path

from ..emitters.dataset import Dataset
from ..emitters.model import EmitterModel
from ..errors import RfseiError, require_choice
from ..files import write_atomically
from ..jobs import one_at_a_time
from .emitter_trial import emitter_predictions, testable
from .predictions import write_predictions
from .spec import ALL, SAME, Cell
from .trial import Trial

MODELS, TABLES, CHECKPOINTS = "models", "tables", "checkpoints"
ENOUGH = 0.9  # of the frames that a cell asks for, since bursts differ in length


@dataclass(frozen=True)
class Job:
    cell: Cell
    export: Path
    trial: Trial
    test_receiver: str
    model: Path
    table: Path
    checkpoints: Path

    @staticmethod
    def of(cell: Cell, data: Dataset, digest: str, trial: Trial, test_receiver: str, folder: Path) -> "Job":
        file, _, name = cell.recipe.arch.rpartition(":")
        if file and not Path(file).is_file():
            raise RfseiError(f"{file}: is not a file. Give an arch as FILE.py:FACTORY.")
        recipe = asdict(cell.recipe) | {"arch": name, "device": "cpu"}  # neither a path nor a device changes a cell
        model = key(digest, recipe, file and key(Path(file).read_bytes().hex()), cell.receiver, cell.part)
        receiver = cell.receiver if test_receiver == SAME else test_receiver
        stem = f"{'own' if file else name}-{model}"
        paths = folder / MODELS / f"{stem}.onnx", folder / TABLES / f"{stem}-{key(asdict(trial), receiver)}.csv"
        return Job(cell, data.export.path, trial, receiver, *paths, folder / CHECKPOINTS)

    def check(self, data: Dataset) -> None:
        """Refuse now what would fail hours into the study, or would train on less than the table then says."""
        _heard_by(data, self.test_receiver)
        training = _heard_by(data, self.cell.receiver).part(self.cell.part).where(split="train")
        wanted = self.cell.recipe.frames_per_emitter
        frames = (training.limited(wanted) if wanted and len(training) else training).frame_counts.sum()
        if (found := frames / max(len(training.emitters), 1)) < ENOUGH * (wanted or 1):
            raise RfseiError(
                f"The cell {self.cell.name!r} needs {wanted or 1} training frames of each emitter, and the data has "
                f"{found:.0f}. Give it more bursts, or lower frames_per_emitter."
            )

    def run(self) -> None:
        """Do what is not done yet. A cluster runs a job again if its worker dies."""
        with one_at_a_time:
            if not self.table.parent.is_dir():
                raise RfseiError(f"{self.table.parent}: a worker cannot see it. Use a folder that all workers share.")
            data = Dataset.open(self.export)
            try:
                if not self.model.exists():
                    self._train(data)
                if not self.table.exists():
                    self._test(data)
            except (RfseiError, ModuleNotFoundError):  # the command has its own words for a missing package
                raise
            except Exception as error:  # a full GPU or a user's network must not end the other cells
                raise RfseiError(f"{type(error).__name__}: {error}") from error

    def seconds(self) -> dict[str, float]:
        """The CPU time of each step, not counting any run that was killed."""
        return {name: seconds for path in (self.model, self.table) for name, seconds in _read_time(path).items()}

    def _train(self, data: Dataset) -> None:
        from ..emitters.training import train  # only workers need PyTorch

        start = time.process_time()
        chosen = _heard_by(data, self.cell.receiver).part(self.cell.part)
        trained = train(chosen, self.cell.recipe, checkpoints=self.checkpoints)
        _write_time(self.model, "training_cpu_s", start)
        write_atomically(self.model, trained.onnx)

    def _test(self, data: Dataset) -> None:
        start, model = time.process_time(), EmitterModel.load(self.model)
        test = testable(model, _heard_by(data, self.test_receiver).where(split="test"), self.trial)
        write_predictions(self.table, emitter_predictions(model, test, self.trial))
        _write_time(self.table, "test_cpu_s", start)


def _heard_by(data: Dataset, receiver: str) -> Dataset:
    if receiver == ALL:
        return data
    require_choice("receiver", receiver, [ALL, *filter(None, data.export.columns.get("receiver", ()))])
    return data.where(receiver=receiver)


def key(*parts: object) -> str:
    return hashlib.sha256(json.dumps(parts, sort_keys=True).encode()).hexdigest()[:12]


def _write_time(result: Path, name: str, start: float) -> None:
    write_atomically(result.with_suffix(".json"), json.dumps({name: round(time.process_time() - start, 1)}))


def _read_time(result: Path) -> dict[str, float]:
    path = result.with_suffix(".json")
    return json.loads(path.read_text()) if path.exists() else {}
