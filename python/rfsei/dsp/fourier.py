"""Single-precision FFTs along the last axis. NumPy's are several times slower, and SciPy's take long to import."""

from itertools import count

from ..arrays import Floats, Samples
from ..native import kernels
from .resample import has_only_factors


def fft(samples: Samples | Floats, size: int | None = None) -> Samples:
    """With a `size`, each row is first padded with zeros, or cut."""
    return kernels.transform(samples, size or samples.shape[-1], False, 1.0)


def ifft(spectra: Samples, size: int | None = None, exponent: float = -1.0) -> Samples:
    """The result is scaled by its size to the power of `exponent`: -0.5 keeps the energy."""
    size = size or spectra.shape[-1]
    return kernels.transform(spectra, size, True, size**exponent)


def quick_length(least: int) -> int:
    """Return the next size that transforms quickly."""
    return next(size for size in count(max(least, 1)) if has_only_factors(size, (2, 3, 5)))
