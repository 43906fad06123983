import numpy as np
import pytest
from numpy.lib.stride_tricks import sliding_window_view

from gnuradio.rfsei.native import kernels
from gnuradio.rfsei.simulate.channel import noise


@pytest.mark.parametrize("size", [1, 2, 33, 128, 263, 420, 2048, 4480])
def test_demodulating_matches_numpy_at_any_size(rng, size):
    samples, bodies = noise(rng, 3 * size + 1), rng.uniform(-size, 3 * size, (3, 7))
    subcarriers, lead, frequency, shift = np.r_[-size // 2 : 0, 1 : size // 2, 0], 2.5, 0.0123, 0.5
    grid = kernels.demodulate(samples, bodies, subcarriers, size, lead, frequency, shift)

    firsts = np.rint(bodies - lead).astype(int)
    padded = np.pad(samples * np.exp(-2j * np.pi * frequency * np.arange(len(samples))), 4 * size)
    windows = sliding_window_view(padded, size)[firsts + 4 * size] * np.exp(
        -2j * np.pi * shift * np.arange(size) / size
    )
    ramps = np.exp(2j * np.pi * (bodies - firsts)[..., None] * (subcarriers + shift) / size)
    np.testing.assert_allclose(grid, np.fft.fft(windows, norm="ortho")[..., subcarriers] * ramps, atol=2e-4)


@pytest.mark.parametrize(("size", "body"), [(0, 0.0), (1 << 23, 0.0), (64, np.nan)])
def test_symbols_that_cannot_be_read_are_refused(rng, size, body):
    with pytest.raises(ValueError, match="must"):
        kernels.demodulate(noise(rng, 100), [body], [0], size, 0.0, 0.0, 0.0)


@pytest.mark.parametrize("size", [15, 64])
def test_frame_powers_match_numpy(rng, size):
    samples = noise(rng, 11 * 3 * size + 7)
    expected = np.sum(np.abs(np.fft.fft(samples[:-7].reshape(11, 3, size))) ** 2, 1)
    np.testing.assert_allclose(kernels.frame_powers(samples, size, 3), np.fft.fftshift(expected, 1), rtol=1e-4)


@pytest.mark.parametrize("count", [0, 12, 1001])
def test_folded_products_match_numpy(rng, count):
    samples, expected = noise(rng, count), np.zeros(37, complex)
    products = samples[13:] * samples[:-13].conj()
    np.add.at(expected, np.arange(len(products)) % 37, products)
    np.testing.assert_allclose(kernels.fold_products(samples, 13, 37), expected, atol=1e-4)
