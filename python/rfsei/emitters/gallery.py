"""What the default model knows of each radio, and how well a burst matches it. Enrolling adds a row."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import NamedTuple, Self

import numpy as np

from ..arrays import Floats, Integers

TAILS = 8.0  # degrees of freedom of the errors, so that one wild trait cannot outvote the rest


class Embedding(NamedTuple):
    traits: Floats  # [burst, trait]
    variances: Floats
    templates: Sequence[Floats]  # unit vectors: of the averages, then of each picture of the opening if it was seen


@dataclass(frozen=True, eq=False)
class Gallery:
    traits: Floats  # [emitter, trait]
    variances: Floats  # of those estimates
    templates: Sequence[Floats]
    middle: Floats  # of the traits of all radios, enrolled or not

    @classmethod
    def of(cls, seen: Embedding, labels: Integers, emitters: int, middle: Floats | None = None) -> Self:
        """A trait that none of a radio's bursts shows stays as uncertain as a stranger's."""

        def summed(values: Floats) -> Floats:
            sums = np.zeros((emitters, values.shape[1]), np.float32)
            np.add.at(sums, labels, values)
            return sums

        precisions, weighted = summed(1 / seen.variances), summed(seen.traits / seen.variances)
        if middle is None:
            middle = np.average(weighted / (precisions + 1e-30), 0, precisions / (precisions + 1) + 1e-30)
        templates = [
            sums / (np.linalg.norm(sums, axis=1, keepdims=True) + 1e-9) for sums in map(summed, seen.templates)
        ]
        return cls((weighted + middle) / (precisions + 1), 1 / (precisions + 1), templates, middle)

    def select(self, rows: Integers) -> Self:
        return type(self)(self.traits[rows], self.variances[rows], [each[rows] for each in self.templates], self.middle)

    def joined(self, other: Self) -> Self:
        templates = [np.vstack(pair) for pair in zip(self.templates, other.templates, strict=True)]
        traits, variances = np.vstack((self.traits, other.traits)), np.vstack((self.variances, other.variances))
        return type(self)(traits, variances, templates, self.middle)

    def evidence(self, seen: Embedding) -> Floats:
        """Return [burst, emitter, witness]: each trait's log-likelihood over a stranger's, then templates' matches."""
        traits, variances = seen.traits[:, None], seen.variances[:, None]
        ratios = _log_density(traits - self.traits, variances + self.variances)
        ratios -= _log_density(traits - self.middle, variances + 1)
        matches = [(found @ known.T)[..., None] for found, known in zip(seen.templates, self.templates, strict=False)]
        return np.concatenate((ratios, *matches), 2)


def _log_density(errors: Floats, variances: Floats) -> Floats:
    return -0.5 * ((TAILS + 1) * np.log1p(errors**2 / (TAILS * variances)) + np.log(variances))
