"""How far models make the same mistakes."""

from collections.abc import Sequence
from itertools import combinations

import numpy as np
import pandas as pd

from .analysis import Analysis
from .significance import draw_ratios

COLUMNS = (
    *("model", "other_model", "correlation"),
    *("shared_attractors", "attractors_by_chance", "shared_veins", "veins_by_chance"),
)


def agreement(analyses: Sequence[Analysis]) -> pd.DataFrame:
    """One row for each pair of models. `correlation` is Spearman's, of the errors that each class draws."""
    draws = pd.DataFrame({place: pd.Series(draw_ratios(one.cube), one.classes) for place, one in enumerate(analyses)})
    correlations = draws.corr("spearman").to_numpy()
    attractors = [set(one.attractors["class"]) for one in analyses]
    veins = [set(zip(one.veins["true"], one.veins["predicted"], strict=True)) for one in analyses]
    rows = []
    for first, second in combinations(range(len(analyses)), 2):
        classes = len({*analyses[first].classes, *analyses[second].classes})
        row = [analyses[first].model, analyses[second].model, correlations[first, second]]
        for found, possible in ((attractors, classes), (veins, max(classes * (classes - 1), 1))):
            row += [len(found[first] & found[second]), len(found[first]) * len(found[second]) / possible]
        rows.append(row)
    return pd.DataFrame(rows, columns=COLUMNS)


def correlation_matrix(pairs: pd.DataFrame, models: int) -> np.ndarray:
    matrix = np.full((models, models), np.nan)
    upper = np.triu_indices(models, 1)
    matrix[upper] = matrix.T[upper] = pairs["correlation"]
    return matrix
