import numpy as np
import pytest
from scenes import white

from gnuradio.rfsei.dsp.fourier import fft, ifft, quick_length


@pytest.mark.parametrize("size", [None, 7, 60, 128])
def test_transforms_match_numpy(rng, size):
    rows = white(rng, 2 * 3 * 45).reshape(2, 3, 45)
    np.testing.assert_allclose(fft(rows, size), np.fft.fft(rows, size), atol=1e-4)
    np.testing.assert_allclose(ifft(rows[:, ::2], size), np.fft.ifft(rows[:, ::2], size), atol=1e-6)
    np.testing.assert_allclose(ifft(rows, size, exponent=-0.5), np.fft.ifft(rows, size, norm="ortho"), atol=1e-5)


def test_quick_lengths():
    assert [quick_length(least) for least in (0, 7, 1021, 1025)] == [1, 8, 1024, 1080]
