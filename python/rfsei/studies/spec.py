"""A study's TOML file, and the cells of its grid."""

import itertools
import math
import tomllib
from collections.abc import Mapping
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Any

from ..defaults import Device
from ..emitters.parts import Part
from ..emitters.recipe import DEFAULT, Recipe
from ..errors import RfseiError, SettingError, require_choice, require_range
from ..files import PathLike
from ..simulate.fleet import Fleet
from .trial import Trial

ALL, SAME = "all", "same"
MOST_CELLS = 10_000
MOST_BYTES = 1 << 20
NUMBER = (int, float)
KINDS = {int: "a whole number", str: "text in quotes", bool: "true or false", NUMBER: "a number", list: "[low, high]"}
# Each section's keys and their types. A type in a list means a list of such, or one alone.
SECTIONS: dict[str, dict[str, Any]] = {
    "data": {"export": str},
    "fleet": {"radios": int, "receivers": int, "bursts": int, "frames": int, "modulations": [str], "seed": int},
    "grid": {
        "arch": [str],
        "frames_per_emitter": [int],
        "train_snr_db": [list],
        "receiver": [str],
        "part": [str],
        "seed": [int],
    },
    "training": {"epochs": int, "steps": int, "opening": bool, "device": str},
    "test": {"snr_db": [NUMBER], "frames": [int], "bursts": int, "receiver": str, "seed": int},
}
SECTIONS["skip"] = SECTIONS["grid"]
GRID_DEFAULTS = {
    "frames_per_emitter": (None,),
    "train_snr_db": (None,),
    "receiver": (ALL,),
    "part": (ALL,),
    "seed": (0,),
    "arch": (DEFAULT,),
}


@dataclass(frozen=True)
class Cell:
    name: str  # from the axes that vary
    recipe: Recipe
    receiver: str  # of the training bursts
    part: str

    def columns(self) -> dict[str, Any]:
        low, high = self.recipe.snr_db or (None, None)
        return {
            "model": self.name,
            "arch": Path(self.recipe.arch).name,
            "frames_per_emitter": self.recipe.frames_per_emitter,
            "train_snr_low_db": low,
            "train_snr_high_db": high,
            "train_receiver": self.receiver,
            "part": self.part,
            "seed": self.recipe.seed,
        }


@dataclass(frozen=True)
class Spec:
    data: Path | Fleet  # an export, or what to simulate
    cells: tuple[Cell, ...]
    trial: Trial
    test_receiver: str


def read_spec(path: PathLike) -> Spec:
    """Paths in the file are relative to its own folder."""
    try:
        with Path(path).open("rb") as file:
            content = file.read(MOST_BYTES + 1)
        if len(content) > MOST_BYTES:
            raise SettingError("is too large to be a study's TOML file")
        return _spec(_sections(tomllib.loads(content.decode("utf-8-sig"))), Path(path).absolute().parent)
    except OSError as error:
        raise RfseiError(f"{path}: cannot be read ({error.strerror}). Give the path of a TOML file.") from error
    except (tomllib.TOMLDecodeError, UnicodeError, RecursionError) as error:
        raise RfseiError(f"{path}: is not TOML in UTF-8 ({error}). Compare it with studies/tiny.toml.") from error
    except SettingError as error:
        raise SettingError(f"{path}: {error}") from error


def _sections(document: Mapping[str, Any]) -> dict[str, dict[str, Any]]:
    sections: dict[str, dict[str, Any]] = {}
    for section, settings in document.items():
        require_choice("a section's name", section, list(SECTIONS))
        if not isinstance(settings, dict):
            raise SettingError(f"{section} must be a section, written [{section}]")
        for key in settings:
            require_choice(f"a key in [{section}]", key, list(SECTIONS[section]))
        sections[section] = {key: _typed(key, value, SECTIONS[section][key]) for key, value in settings.items()}
    return sections


def _typed(key: str, value: Any, kind: Any) -> Any:
    if isinstance(kind, list):
        values = tuple(_typed(key, each, kind[0]) for each in (value if isinstance(value, list) else [value]))
        if not values or len(set(values)) < len(values):
            raise SettingError(f"{key} is {value!r}, but must have at least one value, and none twice")
        return values
    if kind is list and isinstance(value, list) and len(value) == 2:
        return tuple(sorted(_typed(key, end, NUMBER) for end in value))
    if kind is list or not isinstance(value, kind) or (isinstance(value, bool) and kind is not bool):
        example = ", in a list such as [[20, 20], [-10, 40]]" if kind is list else ""
        raise SettingError(f"{key} has {value!r} where it needs {KINDS[kind]}{example}")
    return float(value) if kind is NUMBER else value


def _spec(sections: dict[str, dict[str, Any]], folder: Path) -> Spec:
    if ("fleet" in sections) == ("export" in sections.get("data", {})):
        raise SettingError('it needs either a [fleet] section, or export = "FOLDER" in a [data] section')
    data = Fleet(**sections["fleet"]) if "fleet" in sections else folder / Path(sections["data"]["export"]).expanduser()
    test, recipe = sections.get("test", {}), Recipe(**sections.get("training", {}))
    require_choice("device", recipe.device, [device.value for device in Device])
    receiver = test.pop("receiver", SAME)
    cells = _cells(GRID_DEFAULTS | sections.get("grid", {}), sections.get("skip", {}), recipe, folder)
    if not cells:
        raise SettingError("[skip] leaves out every cell of [grid]. Skip fewer.")
    return Spec(data, cells, Trial(**test), receiver)


def _cells(grid: dict[str, Any], skip: dict[str, Any], recipe: Recipe, folder: Path) -> tuple[Cell, ...]:
    require_range("the number of cells", math.prod(map(len, grid.values())), 1, MOST_CELLS)
    for axis, skipped in skip.items():
        if strangers := [value for value in skipped if value not in grid[axis]]:
            raise SettingError(f"[skip] has {axis} {strangers[0]!r}, which [grid] does not. Correct it, or remove it.")
    cells = []
    for values in itertools.product(*grid.values()):
        chosen = dict(zip(grid, values, strict=True))
        if skip and all(chosen[axis] in skipped for axis, skipped in skip.items()):
            continue
        arch, snr_db = chosen["arch"], chosen["train_snr_db"]
        require_range("seed", chosen["seed"], 0, 2**32 - 1)
        words = {
            "frames_per_emitter": f"{chosen['frames_per_emitter']} frames",
            "train_snr_db": "{:g} to {:g} dB".format(*snr_db) if snr_db else "",
            "seed": f"seed {chosen['seed']}",
        }
        varying = [words.get(axis, chosen[axis]) for axis in grid if axis != "arch" and len(grid[axis]) > 1]
        own = replace(
            recipe,
            arch=str(folder / arch) if ".py:" in arch else arch,
            seed=chosen["seed"],
            snr_db=snr_db,
            frames_per_emitter=chosen["frames_per_emitter"],
        )
        cells.append(Cell(", ".join([arch, *varying]), own, chosen["receiver"], Part(chosen["part"]).name))
    return tuple(cells)
