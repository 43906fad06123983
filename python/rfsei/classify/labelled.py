"""Examples from users' own labelled recordings, through the detector and isolation."""

from collections import Counter, defaultdict
from collections.abc import Callable, Collection, Sequence
from dataclasses import dataclass, field
from pathlib import Path

import numpy as np
from sigmf import keys

from ..arrays import Floats
from ..defaults import Arch
from ..errors import RfseiError
from ..files import PathLike
from ..record import UNKNOWN
from ..recordings import Recording, open_recording
from ..recordings.labels import UNPROVED, Label, read_labels
from .architectures import INPUTS
from .examples import Examples
from .matching import labelled_signals

FEWEST_SIGNALS = 4  # of a class
MOST_CLASSES = 256
MOST_REPEATS = 16  # of a rare class's examples
UNDETECTED = "have no signal that the detector isolates, or share theirs with another class"
SUFFIXES = (keys.SIGMF_METADATA_EXT, *keys.SIGMF_ARCHIVE_EXTS)


@dataclass
class Labelled:
    """Recordings with their labels. `passed_over` counts the annotations that were not used, by reason."""

    recordings: list[tuple[Recording, list[Label]]] = field(default_factory=list)
    passed_over: Counter[str] = field(default_factory=Counter)

    @staticmethod
    def read(paths: Sequence[PathLike], channel: int | None = None, ignored: Collection[str] = ()) -> "Labelled":
        """Open files, and all the SigMF under folders. A recording that is named twice counts once."""
        labelled = Labelled()
        opened = (open_recording(file, channel=channel) for path in paths for file in sigmf_files(Path(path)))
        for recording in {recording.source.meta_path.resolve(): recording for recording in opened}.values():
            labels, passed_over = read_labels(recording, ignored)
            labelled.passed_over += passed_over
            if labels:
                labelled.recordings.append((recording, labels))
        if not labelled.recordings:
            reasons = "".join(f"; {note}" for note in labelled.notes())
            raise RfseiError(
                f"{', '.join(map(str, paths))}: no labels to train on{reasons}. Give annotations a {keys.LABEL_KEY}, "
                "or label the signals that can be proved with `rfsei scan --annotate`."
            )
        return labelled

    def counts(self) -> Counter[str]:
        return Counter(label.name for _, labels in self.recordings for label in labels)

    def notes(self) -> list[str]:
        remedies = {UNPROVED: " (relabel those that you know)"}
        notes = [
            f"{count} unused annotation(s) {why}{remedies.get(why, '')}" for why, count in self.passed_over.items()
        ]
        return notes + [warning for recording, _ in self.recordings for warning in recording.warnings()]

    def signals(
        self, seed: int, on_recording: Callable[[], object] = lambda: None, arch: Arch = Arch.DEFAULT
    ) -> dict[str, list[Floats]]:
        """Return, for each class, one table of feature vectors per signal, in random order."""
        rng = np.random.default_rng(seed)
        tables: dict[str, list[Floats]] = {name: [] for name in sorted(self.counts())}
        for recording, labels in self.recordings:
            for name, table in self._signals_of(rng, recording, labels, arch):
                tables[name].append(table)
            on_recording()
        return {name: [found[index] for index in rng.permutation(len(found))] for name, found in tables.items()}

    def _signals_of(
        self, rng: np.random.Generator, recording: Recording, labels: list[Label], arch: Arch
    ) -> list[tuple[str, Floats]]:
        """Labels that name the same samples, as those of two cells on one carrier do, are one signal."""
        leaders: dict[Label, Label] = {}

        def leader(label: Label) -> Label:
            while leaders.setdefault(label, label) is not label:
                label = leaders[label]
            return label

        rows = []
        for signal, naming in labelled_signals(rng, recording, labels):
            rows.append((naming[0], INPUTS[arch].extract(signal.excerpt())))
            leaders.update(dict.fromkeys(list(map(leader, naming)), leader(naming[0])))
        self.passed_over += Counter({UNDETECTED: len(labels) - len(leaders)})
        groups = defaultdict(list)
        for label, row in rows:
            groups[leader(label)].append(row)
        return [(label.name, np.array(group)) for label, group in groups.items()]


def check_counts(counts: dict[str, int], simulated: Collection[str], counted: str) -> None:
    """Refuse classes that cannot be learnt. `simulated` ones will have examples whatever the recordings hold."""
    if len(counts) > MOST_CLASSES:
        raise RfseiError(
            f"The labels name {len(counts)} classes, and a model holds at most {MOST_CLASSES}. "
            f"Give signals of one kind the same {keys.LABEL_KEY}."
        )
    if len({*counts, *simulated}) < 2:
        raise RfseiError(
            f"Every label is {next(iter(counts))!r}, and one class leaves nothing to tell apart. "
            f"Label a second class or some {UNKNOWN!r} signals, or mix in simulated ones with --scenes."
        )
    rare = {name: count for name, count in counts.items() if count < FEWEST_SIGNALS}
    if listed := [f"{name!r} has {count}" for name, count in rare.items() if name not in (*simulated, UNKNOWN)]:
        raise RfseiError(
            f"Too few {counted}: {', '.join(listed)}, and a class needs {FEWEST_SIGNALS}. "
            "Check the spelling, label more, or leave a class out with --ignore NAME."
        )


def combine(signals: dict[str, list[Floats]], simulated: Examples | None, arch: Arch = Arch.DEFAULT) -> Examples:
    """Number each class's signals in turn, so that the split by number holds out whole signals of every class.

    The examples of a rare class are repeated, or the network would learn to pass it over.
    """
    classes = tuple(
        name for name in dict.fromkeys((*(simulated.classes if simulated else ()), *signals)) if name != UNKNOWN
    )
    names = (*classes, UNKNOWN)
    sizes = {name: sum(map(len, tables)) for name, tables in signals.items()}
    usual = len(simulated.labels) / (len(simulated.classes) + 1) if simulated else 0
    parts = []
    for name, tables in signals.items():
        repeats = min(round(max(usual, *sizes.values()) / max(sizes[name], 1)), MOST_REPEATS)
        for number, table in enumerate(tables):
            rows = table.repeat(repeats, 0)
            parts.append((rows, np.full(len(rows), names.index(name)), np.full(len(rows), number)))
    if simulated:
        renumbered = np.array([names.index(name) for name in (*simulated.classes, UNKNOWN)])
        parts.append((simulated.features, renumbered[simulated.labels], simulated.scenes))
    features, labels, numbers = map(np.concatenate, zip(*parts, strict=True))
    return Examples(classes, features, labels, numbers, arch)


def sigmf_files(path: Path) -> list[Path]:
    if not path.is_dir():
        return [path]
    found = (file for file in path.rglob("[!.]*") if file.name.lower().endswith(SUFFIXES) and not file.is_dir())
    if files := sorted(found):
        return files
    raise RfseiError(f"{path}: holds no SigMF recordings. Give a folder with {keys.SIGMF_METADATA_EXT} files in it.")
