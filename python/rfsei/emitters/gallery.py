"""What the default model knows of each radio, and how well a burst matches it. Enrolling adds a row."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import NamedTuple, Self

import numpy as np

from ..arrays import Floats, Integers

TAILS = 8.0  # degrees of freedom of the errors, so that one wild trait cannot outvote the rest
VAGUE = 4.0  # a variance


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
        # Noise throws estimates beyond the outermost radios, which would then take most weak bursts. So estimates are
        # drawn in until they spread as the radios do, and their variance so that the slope of the evidence is kept.
        spread = np.sqrt(1 + variances)
        strays, variances = (traits - self.middle) / spread, variances / spread
        ratios = _log_density(strays - (self.traits - self.middle), variances + self.variances)
        ratios -= _log_density(strays, variances + 1)
        ratios[..., 1:] /= 1 + seen.variances[:, None, 1:] / VAGUE  # a vague estimate is mostly its expert's bias
        matches = [(found @ known.T)[..., None] for found, known in zip(seen.templates, self.templates, strict=False)]
        return np.concatenate((ratios, *matches), 2)


def _log_density(errors: Floats, variances: Floats) -> Floats:
    return -0.5 * ((TAILS + 1) * np.log1p(errors**2 / (TAILS * variances)) + np.log(variances))
