import numpy as np
import pytest
from numpy.lib.stride_tricks import sliding_window_view
from scenes import white
from scipy import ndimage, signal, stats

from gnuradio.rfsei.native import kernels
from gnuradio.rfsei.sensing.grouping import cluster
from gnuradio.rfsei.sensing.spectrogram import HEIGHTS

SIZE, FRAMES = 128, 46


def reference_powers(samples, size, hop):
    taper = np.sin(np.pi / 2 * (np.arange(size // 4) + 0.5) / (size // 4)) ** 2
    window = np.concatenate([taper, np.ones(size // 2), taper[::-1]])
    frames = sliding_window_view(samples, size)[::hop]
    means = frames @ window / window.sum()
    powers, dc = [], means[0]
    for number, (frame, mean) in enumerate(zip(frames, means, strict=True)):
        powers.append(abs(np.fft.fftshift(np.fft.fft((frame - dc) * window))) ** 2 / np.sum(window**2))
        dc += (mean - dc) / (number + 2)
    return np.array(powers)


def planes_of(powers):
    padded = (np.pad(powers, ((0, -len(powers) % tall), (0, 0))) for tall in HEIGHTS)
    return [
        each.reshape(len(each) // tall, tall, -1, 16 // tall).sum((1, 3)).astype(np.float32)
        for each, tall in zip(padded, HEIGHTS, strict=True)
    ]


def misaligned(samples):
    return np.frombuffer(b"odd" + samples.tobytes(), np.complex64, offset=3)


@pytest.mark.parametrize(("size", "hop"), [(128, 96), (128, 128), (256, 192), (1024, 1024), (2048, 1536), (4096, 4096)])
@pytest.mark.parametrize("chunk", [13, 97, 131, 10**6])
def test_binner_matches_numpy_in_any_chunks_at_any_address(rng, size, hop, chunk):
    samples = white(rng, (FRAMES - 1) * hop + size) + np.complex64(3 - 2j)
    planes = [np.full((48 // tall, size * tall // 16), np.nan, np.float32) for tall in HEIGHTS]
    pushed = misaligned(samples[:-1])
    binner, frames, copy = kernels.Binner(size, hop), 0, np.zeros_like(pushed)
    for first in range(0, len(pushed), chunk):
        frames += binner.push(pushed[first : first + chunk], copy[first : first + chunk], planes, frames)
    assert frames == FRAMES - 1
    binner.finish(samples[-size:], planes, frames)
    np.testing.assert_array_equal(copy, pushed)
    for plane, expected in zip(planes, planes_of(reference_powers(samples, size, hop)), strict=True):
        np.testing.assert_allclose(plane[: len(expected)], expected, rtol=1e-4)


def test_binner_refuses_planes_that_are_too_small(rng):
    samples, planes = white(rng, 20 * SIZE), [np.zeros(SIZE, np.float32) for _ in range(3)]
    with pytest.raises(ValueError, match="too small"):
        kernels.Binner(SIZE, SIZE).push(samples, samples.copy(), planes, 0)


def test_background_matches_numpy(rng):
    powers = rng.exponential(size=(16 * 21, SIZE)) * np.geomspace(1, 10, SIZE)
    powers[40:90, 30:50] *= 100
    rows = powers.reshape(21, 16, SIZE).mean(1)
    is_quiet = rows <= rows.min(0) * kernels.exceeded(16, 1, 1e-3) / kernels.exceeded(16, 1, 21 / 22)
    background = kernels.Background(planes_of(powers), 16, None)
    np.testing.assert_allclose(background.mean, powers.mean(0), rtol=1e-5)
    np.testing.assert_allclose(background.quiet, rows.mean(0, where=is_quiet), rtol=1e-5)
    np.testing.assert_allclose(background.floor[2:-2], np.geomspace(1, 10, SIZE)[2:-2], rtol=0.15)


def bursts_in(powers):
    planes = planes_of(powers)
    return kernels.find_bursts(planes, kernels.Background(planes, 16, None), False, [], [], 16, 1e-6)


def test_bursts_match_scipy_labelling(rng):
    powers = np.ones((640, 512))
    for top, left in np.ndindex(4, 4):
        first, low = 160 * top + 4 * rng.integers(8), 128 * left + 4 * rng.integers(8)
        powers[first : first + 4 * rng.integers(2, 12), low : low + 4 * rng.integers(2, 12)] = 101
    objects = ndimage.find_objects(ndimage.label(powers > 1)[0])
    frames, bins, levels, _ = zip(*sorted(bursts_in(powers)), strict=True)
    assert list(zip(frames, bins, strict=True)) == sorted(([r.start, r.stop], [c.start, c.stop]) for r, c in objects)
    assert levels == pytest.approx([100] * 16)


def test_touching_bursts_are_cut_along_frequency_and_then_time():
    powers = np.ones((640, 256))
    powers[8:152, 40:176] = 6
    powers[20:60, 40:80] = powers[100:140, 40:80] = powers[8:152, 160:176] = 1e6
    places = sorted((*bins, *frames) for frames, bins, *_ in bursts_in(powers))
    assert places == [(40, 80, 20, 60), (40, 80, 100, 140), (160, 176, 8, 152)]


def test_clusters_merge_again_once_they_have_grown():
    anchors = np.array([character == "#" for character in "###...####.########...#"])
    assert cluster(anchors, least_gap=0, gap_share=0.25) == [slice(0, 19), slice(22, 23)]


@pytest.mark.parametrize("frames", [4, 16, 1000])
@pytest.mark.parametrize("chance", [1e-3, 1e-12])
def test_threshold_is_at_or_just_above_the_gamma_quantile(frames, chance):
    assert 0.999 < kernels.exceeded(frames, 1, chance) / stats.gamma.isf(chance, frames, scale=1 / frames) < 1.2


def test_a_neighbour_is_kept_and_a_sidelobe_is_not():
    levels = np.ones(512)
    levels[240:320], levels[240:260], levels[300:304] = 5, 10_000, 31
    levels[260:290] += 800 * np.sinc(np.linspace(1, 4, 30)) ** 2
    background = kernels.Background(planes_of(np.tile(levels, (256, 1))), 16, None)
    assert kernels.Bands(background, 1e-3).steady == [[240, 260], [300, 304]]


def test_welch_matches_scipy(rng):
    samples = white(rng, 1003) + np.exp(0.7j * np.arange(1003))
    _, expected = signal.welch(samples, nperseg=64, detrend=False, return_onesided=False)
    spectrum, frames = kernels.welch(samples, 64, 32)
    assert frames == 30
    np.testing.assert_allclose(spectrum, np.fft.fftshift(expected), rtol=1e-4)


def test_time_on_matches_numpy(rng):
    samples = white(rng, 4003) * np.repeat([1, 9, 1, 2.5, 1], [900, 1500, 700, 200, 703]).astype(np.float32)
    powers = np.mean(np.abs(samples[:4000].reshape(-1, 5)) ** 2, 1)
    envelope = np.convolve(powers, np.full(4, 0.25), "same")
    on = np.flatnonzero(envelope > np.mean(envelope[envelope > 3]) / 6)
    assert kernels.time_on(samples, 5, 3, 6) == pytest.approx((on[0], on[-1], len(on), powers[on].mean()), rel=1e-5)
