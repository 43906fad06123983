"""The channel across one block, from whichever of its elements are known."""

from dataclasses import dataclass
from functools import cache

import numpy as np

from ...arrays import Floats, Samples
from ...dsp.fourier import ifft
from ...native import kernels
from ..cellular.ofdm import phasors
from . import ssb

DELAY_STEPS = 384  # in one symbol's body
DELAYS = np.arange(-27, 28)  # a prefix either way
WEAKEST_PATH = 2.5  # times the noise
TIME_STEPS = 256


@dataclass(frozen=True, eq=False)
class Channel:
    response: Samples
    delay: float  # of the strongest path, as a share of a symbol's body
    noise: float  # per element


def estimate_channel(received: Samples, known: Samples) -> Channel:
    """Return the Wiener estimate for the paths that stand above the noise. `known` is zero where nothing is."""
    response, strongest, noise = kernels.fit_paths(received, known, _paths(), DELAY_STEPS, WEAKEST_PATH)
    return Channel(response, int(DELAYS[strongest]) / DELAY_STEPS, noise)


def frequency_error(received: Samples, expected: Samples, prefix: float) -> float:
    """Return it in subcarriers, from the drift of phase within symbols. `prefix` is a share of their bodies.

    The phase between symbols says nothing, because the transmitter turns each by an angle that depends on its
    carrier frequency (TS 38.211 5.4).
    """
    products = ifft(received, TIME_STEPS) * ifft(expected, TIME_STEPS).conj()
    aligned = products.sum(1).conj() @ products
    times: Floats = (np.arange(TIME_STEPS) / TIME_STEPS + prefix / 2) % 1 - 0.5  # the window opens mid-prefix
    slope = float(aligned.imag @ times) / (float(aligned.real.mean()) * float(times @ times) + 1e-30)
    return min(max(slope / (2 * np.pi), -0.5), 0.5)


@cache
def _paths() -> Samples:
    return phasors(-np.outer(DELAYS, ssb.SUBCARRIERS) / DELAY_STEPS)
