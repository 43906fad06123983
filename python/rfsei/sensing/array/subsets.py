"""Which of several known signatures a covariance holds."""

import itertools

import numpy as np

from ...arrays import Floats, Samples


class Subsets:
    """Every choice of at most `most` signatures, the smaller choices first."""

    def __init__(self, signatures: Samples, most: int) -> None:
        count, antennas = signatures.shape
        choices = [choice for size in range(most + 1) for choice in itertools.combinations(range(count), size)]
        self.members = np.array([[index in choice for index in range(count)] for choice in choices], bool)
        self.sizes = self.members.sum(1)
        chosen = self.members[:, :, None] * signatures  # [subset, signature, antenna], with zeros for the rest
        gram = chosen.conj() @ chosen.swapaxes(-1, -2) + (1e-9 + ~self.members[:, :, None]) * np.eye(count)
        self.unmixing: Samples = np.linalg.solve(gram, chosen.conj())  # turns the antennas into the members
        self._outside: Samples = np.eye(antennas) - chosen.swapaxes(-1, -2) @ self.unmixing

    def residues(self, covariances: Samples) -> Floats:
        """Return the power that each subset leaves unexplained, in a new last axis."""
        values = covariances.reshape(*covariances.shape[:-2], -1).view(covariances.real.dtype)
        weights = self._outside.reshape(len(self.sizes), -1).view(float)
        residues: Floats = values @ weights.T.astype(values.dtype)
        return residues
