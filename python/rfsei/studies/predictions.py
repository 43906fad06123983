"""The table that a test writes, for `rfsei confusion` to read."""

from collections.abc import Iterable

import numpy as np
import pandas as pd

from ..arrays import Floats
from ..files import PathLike, atomic_path
from ..reports.spreadsheet import csv_bytes


def effective_snr_db(injected_db: Floats, own_db: Floats | float) -> Floats:
    """Noise is set from a recording's whole power, its own noise included, and then adds to that noise."""
    injected, own = 10 ** (-injected_db / 10), 10 ** (-np.asarray(own_db, float) / 10)
    return np.round(-10 * np.log10(own + (1 + own) * injected), 1) + 0.0


def write_predictions(path: PathLike, parts: Iterable[pd.DataFrame], *, overwrite: bool = True) -> None:
    """Write parts with the same columns as they come, so that memory does not grow with their number."""
    with atomic_path(path, overwrite=overwrite) as draft, draft.open("wb") as file:
        for number, part in enumerate(parts):
            content = csv_bytes(part)
            file.write(content.partition(b"\n")[2] if number else content)


class AccuracyTable:
    """Sums parts of a table as they pass, and prints accuracy by SNR: per frame, and by each rule at its longest."""

    def __init__(self) -> None:
        self._sums: list[pd.DataFrame] = []

    def add(self, part: pd.DataFrame) -> pd.DataFrame:
        count, effective = part.get("count", 1), part["effective_snr_db"]
        keys = {"snr_db": part["snr_db"], "frames": part.get("frames", 1), "rule": part.get("rule", "")}
        sums = {"right": count * (part["true"] == part["predicted"]), "count": count}
        sums |= {"effective": count * effective, "measured": count * effective.notna()}
        self._sums.append(pd.DataFrame(keys | sums).groupby(list(keys)).sum())
        return part

    def __str__(self) -> str:
        sums = pd.concat(self._sums).groupby(level=[0, 1, 2]).sum()
        by_snr, accuracy = sums.groupby(level=0).sum(), (sums["right"] / sums["count"]).unstack([1, 2])
        columns = {
            "SNR (dB)": by_snr.index.map("{:g}".format),
            "effective": (by_snr["effective"] / by_snr["measured"]).map("{:.1f}".format, "ignore").to_numpy(),
        }
        for frames, rule in accuracy:
            if frames in (1, accuracy.columns[-1][0]):
                title = f"{frames} frames, {rule}" if frames > 1 else "1 frame" if rule else "right"
                columns[title] = accuracy[frames, rule].map("{:.1%}".format).to_numpy()
        return pd.DataFrame(columns).to_string(index=False, na_rep="unknown", col_space=11)
