"""Noise at a chosen SNR, set from each frame's own power."""

import numpy as np

from ..arrays import Floats, Samples, inner


def add_noise(frames: Samples, snr_db: float | Floats, rng: np.random.Generator) -> Samples:
    """Return the frames, along the last axis, with fresh white noise `snr_db` under the mean power of each."""
    parts = np.ascontiguousarray(frames, np.complex64).view(np.float32)
    noise = rng.standard_normal(parts.shape, np.float32)
    half_power = inner(parts, parts) / parts.shape[-1]
    noise *= np.sqrt(half_power * 10 ** (-np.asarray(snr_db) / 10)).astype(np.float32)[..., None]
    noise += parts
    return noise.view(np.complex64)
