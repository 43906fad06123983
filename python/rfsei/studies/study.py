"""A study's folder, and running the cells that it lacks."""

import json
import shutil
from collections.abc import Iterator
from concurrent.futures import Executor, as_completed
from pathlib import Path

import pandas as pd

from ..emitters.dataset import Dataset, is_export
from ..emitters.exporting import export
from ..errors import RfseiError
from ..files import PathLike, write_atomically, writing_errors
from ..recordings.faults import about
from ..recordings.metadata import load_json
from ..recordings.storage import stored_file
from ..reports.spreadsheet import csv_bytes, unguard
from ..simulate.fleet import Fleet
from .job import CHECKPOINTS, MODELS, TABLES, Job, key
from .predictions import write_predictions
from .spec import Cell, Spec

FORMAT_VERSION = 1
MARKER, PREDICTIONS, CELLS = "study.json", "predictions.csv", "cells.csv"
ROWS_PER_PART = 200_000


class Study:
    """Claims a folder, simulates the fleet if there is one, and checks every cell against the data."""

    def __init__(self, spec: Spec, folder: PathLike) -> None:
        self.folder = Path(folder).absolute()  # workers have working folders of their own
        _claim(self.folder)
        data = Dataset.open(_simulated(spec.data, self.folder) if isinstance(spec.data, Fleet) else spec.data)
        digest = data.digest()
        self.jobs = [Job.of(cell, data, digest, spec.trial, spec.test_receiver, self.folder) for cell in spec.cells]
        for job in {
            (job.cell.receiver, job.cell.part, job.cell.recipe.frames_per_emitter): job for job in self.jobs
        }.values():
            job.check(data)

    def unfinished(self) -> list[Job]:
        return [job for job in self.jobs if not job.table.exists()]

    def run(self, executor: Executor) -> Iterator[Cell]:
        """Yield each cell as it is finished. Ensembles wait for the others, whose networks they take as members."""
        jobs, faults = self.unfinished(), []
        for ensembles in (False, True):
            wave = [job for job in jobs if (job.cell.recipe.arch == "ensemble") == ensembles]
            running = {executor.submit(Job.run, job): job for job in wave}
            for future in as_completed(running):
                try:
                    future.result()
                except RfseiError as error:  # the night's other cells are still worth having
                    faults.append(f"{running[future].cell.name!r}: {error}")
                else:
                    yield running[future].cell
        if faults:
            raise RfseiError(f"{len(faults)} cell(s) failed, and the others are kept. The first was {faults[0]}")

    def collect(self) -> Path:
        """Join the cells' tables in the grid's order, whatever order they were finished in."""
        write_predictions(self.folder / PREDICTIONS, (part for job in self.jobs for part in _labelled(job)))
        rows = [
            job.cell.columns() | {"file": str(job.model.relative_to(self.folder))} | job.seconds() for job in self.jobs
        ]
        write_atomically(self.folder / CELLS, csv_bytes(pd.DataFrame(rows)))
        return self.folder / PREDICTIONS


def _claim(folder: Path) -> None:
    """A study replaces its own files, so it takes no folder that holds anybody else's."""
    marker = folder / MARKER
    with writing_errors(folder):
        if not marker.exists():
            if any(folder.glob("[!.]*")):
                raise RfseiError(f"{folder}: holds files, and is not a study. Give a new or empty folder with --out.")
            folder.mkdir(parents=True, exist_ok=True)
            write_atomically(marker, json.dumps({"format_version": FORMAT_VERSION}))
        with about(marker):
            version = load_json(stored_file(marker)).get("format_version")
        if version != FORMAT_VERSION:
            raise RfseiError(
                f"{folder}: is a study of format {version!r}, and this gr-rfsei reads format {FORMAT_VERSION}. "
                "Update gr-rfsei, or use another folder."
            )
        for draft in folder.glob(".rfsei-*"):  # a killed export or table can be large
            shutil.rmtree(draft) if draft.is_dir() else draft.unlink()
        for name in (MODELS, TABLES, CHECKPOINTS):
            (folder / name).mkdir(exist_ok=True)


def _simulated(fleet: Fleet, folder: Path) -> Path:
    path = folder / f"fleet-{key(vars(fleet))}"
    if not is_export(path):
        recordings = path.with_suffix(".recordings")
        export(fleet.write(recordings, overwrite=True), path)
        shutil.rmtree(recordings)
    return path


def _labelled(job: Job) -> Iterator[pd.DataFrame]:
    try:
        with pd.read_csv(job.table, dtype="category", na_filter=False, chunksize=ROWS_PER_PART) as parts:
            for part in parts:
                cells = {name: part[name].map(unguard) for name in part}
                yield pd.DataFrame(job.cell.columns() | cells)
    except (OSError, ValueError) as error:
        raise RfseiError(f"{job.table}: cannot be read ({error}). Remove it, and run the study again.") from error
