"""Predictions tables with known faults."""

import numpy as np
import pandas as pd

SNRS = (-10, -5, 0, 2, 10, 20, 40)


def predictions(rng, classes=16, *, bursts=12, frames=20, snrs=SNRS, attractors=(), veins=(), stickiness=0.0):
    """One row per frame. Errors are even, but for `attractors` at low SNR and `veins` at every SNR.

    `stickiness` is how often a wrong frame names its burst's own favourite, which is the same at every SNR.
    """
    snr, true, burst, _ = (
        axis.ravel() for axis in np.meshgrid(snrs, *map(range, (classes, bursts, frames)), indexing="ij")
    )

    def chance(probability):
        return rng.random(len(true)) < probability

    def other():
        return (true + rng.integers(1, classes, len(true))) % classes

    favourite = (true + rng.integers(1, classes, (classes, bursts))[true, burst]) % classes
    wrong = np.where(chance(stickiness), favourite, other())
    for place, attractor in enumerate(reversed(attractors)):
        wrong[chance((0.2 + 0.05 * place) / (1 + np.exp(snr / 4))) & (true != attractor)] = attractor
    for source, target in veins:
        wrong[chance(0.7) & (true == source)] = target
    right = chance(0.02 + 0.7 / (1 + np.exp((3 - snr) / 4)))
    columns = {"true": true, "predicted": np.where(right, true, wrong), "snr_db": snr, "burst": burst}
    return pd.DataFrame(columns | {"second": np.where(~right & chance(0.3), true, other())})
