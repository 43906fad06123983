"""Shares of the trials' outcomes."""

from collections import defaultdict
from collections.abc import Callable, Iterable, Sequence

import numpy as np
from models import CLASSES

from gnuradio.rfsei.classify.cnn import StandardsCnn

SNRS_DB = (-5, 0, 5, 10, 15, 20)
MAIN_SNR_DB = 10


class Results:
    """A share of several classes is the mean of their own shares. The CNNs' are of the signals that were isolated."""

    def __init__(self, outcomes: dict[str, list[dict]], models: dict[str, StandardsCnn]) -> None:
        """`outcomes` are by experiment: "scores", "times", "hybrid" and "expert"."""
        self.outcomes = {name: _by_case(each) for name, each in outcomes.items()}
        self.scored = self.outcomes["scores"]
        self.thresholds = {name: model.threshold for name, model in models.items()}
        self.thresholds["ours_on_fullest"] = self.thresholds["ours"]

    def scores(self, model: str, name: str, snr_db: int = MAIN_SNR_DB, conditions: str = "plain") -> np.ndarray:
        found = [one[model] for one in self.scored[f"{name} {snr_db} {conditions}"] if model in one]
        return np.reshape(found, (-1, len(CLASSES)))

    def isolated(self, names: Sequence[str], *case: object) -> tuple[int, int]:
        """Return in how many scenes the detector isolated the signal, and out of how many."""
        scenes = [one for name in names for one in self.scored[" ".join(map(str, (name, *case)))]]
        return sum("ours" in one for one in scenes), len(scenes)

    def top(self, model: str, count: int, names: Sequence[str], *case: object) -> float:
        return _mean_share(
            (self.scores(model, name, *case).argsort(1)[:, -count:] == CLASSES.index(name)).any(1) for name in names
        )

    def decisions(self, model: str, name: str, *case: object, threshold: float | None = None) -> np.ndarray:
        """Return indices into CLASSES, and one past the last for unknown."""
        scores = self.scores(model, name, *case)
        least = self.thresholds[model] if threshold is None else threshold
        return np.where(scores.max(1) >= least, scores.argmax(1), len(CLASSES))

    def right(self, model: str, names: Sequence[str], *case: object, threshold: float | None = None) -> float:
        """Return the share that is given its own class, or rejected if it has none."""
        return _mean_share(
            self.decisions(model, name, *case, threshold=threshold)
            == (CLASSES.index(name) if name in CLASSES else len(CLASSES))
            for name in names
        )

    def of_all(self, share: Callable[..., float], names: Sequence[str]) -> list[float]:
        """Return a share at each SNR, of all scenes. What the detector did not isolate counts as called unknown."""

        def one(name: str, snr_db: int) -> float:
            found, scenes = self.isolated([name], snr_db, "plain")
            right = found * share([name], snr_db) if found else 0
            return (right + (scenes - found) * (name not in CLASSES)) / scenes

        return [float(np.mean([one(name, snr_db) for name in names])) for snr_db in SNRS_DB]

    def proofs(self, mode: str, name: str, snr_db: int) -> list[bool]:
        """Say for each scene whether its own standard was proved and no other."""
        wanted = [name] if name in CLASSES else []
        return [one["proved"] == wanted for one in self.outcomes[mode][f"{name} {snr_db} plain"]]

    def proved(self, mode: str, names: Sequence[str], snr_db: int) -> float:
        return _mean_share(self.proofs(mode, name, snr_db) for name in names)

    def cpu_s(self, names: Sequence[str] = CLASSES) -> dict[str, float]:
        """Return each classifier's mean time for a known signal, from MAIN_SNR_DB up."""
        cases = [f"{name} {snr_db} plain" for name in names for snr_db in SNRS_DB if snr_db >= MAIN_SNR_DB]
        times = [one["cpu_s"] for case in cases for one in self.outcomes["times"][case] if "cpu_s" in one]
        return {way: float(np.mean([each[way] for each in times])) for way in times[0]}


def _by_case(outcomes: Iterable[dict]) -> dict[str, list[dict]]:
    cases = defaultdict(list)
    for outcome in outcomes:
        cases[outcome["kind"]].append(outcome)
    return cases


def _mean_share(groups: Iterable[Sequence[bool]]) -> float:
    shares = [np.mean(group) for group in groups if len(group)]
    return float(np.mean(shares)) if shares else np.nan
