import numpy as np
import pytest
from numpy.lib.stride_tricks import sliding_window_view
from scenes import white
from scipy import ndimage, stats

from gnuradio.rfsei.native import kernels
from gnuradio.rfsei.sensing.grouping import cluster, separate
from gnuradio.rfsei.sensing.statistics import exceeded

SIZE, FRAMES = 128, 48


def reference_powers(samples, hop):
    taper = np.sin(np.pi / 2 * (np.arange(SIZE // 4) + 0.5) / (SIZE // 4)) ** 2
    window = np.concatenate([taper, np.ones(SIZE // 2), taper[::-1]])
    frames = sliding_window_view(samples, SIZE)[::hop]
    means = frames @ window / window.sum()
    powers, dc = [], means[0]
    for number, (frame, mean) in enumerate(zip(frames, means, strict=True)):
        powers.append(abs(np.fft.fftshift(np.fft.fft((frame - dc) * window))) ** 2 / np.sum(window**2))
        dc += (mean - dc) / (number + 2)
    return np.array(powers)


@pytest.mark.parametrize("hop", [96, 128])
@pytest.mark.parametrize("chunk", [1, 97, 131, 10**6])
def test_binner_matches_numpy_in_any_chunks(rng, hop, chunk):
    samples = white(rng, (FRAMES - 1) * hop + SIZE) + np.complex64(3 - 2j)
    planes = [np.full((FRAMES // tall, SIZE * tall // 16), np.nan, np.float32) for tall in (1, 4, 16)]
    binner, frames, copy = kernels.Binner(SIZE, hop), 0, np.zeros_like(samples)
    for first in range(0, len(samples), chunk):
        frames += binner.push(samples[first : first + chunk], copy[first : first + chunk], *planes, frames)
    assert frames == FRAMES
    np.testing.assert_array_equal(copy, samples)
    for plane, tall in zip(planes, (1, 4, 16), strict=True):
        expected = reference_powers(samples, hop).reshape(FRAMES // tall, tall, -1, 16 // tall).sum((1, 3))
        np.testing.assert_allclose(plane, expected, rtol=1e-4)


def test_binner_refuses_planes_that_are_too_small(rng):
    samples, planes = white(rng, 20 * SIZE), [np.zeros(SIZE, np.float32) for _ in range(3)]
    with pytest.raises(ValueError, match="too small"):
        kernels.Binner(SIZE, SIZE).push(samples, samples.copy(), *planes, 0)


def test_pool_matches_numpy(rng):
    plane, scales = rng.random((11, 24), np.float32), rng.random(24, np.float32)
    expected = np.pad(np.minimum(plane * scales, 0.4), ((0, 1), (0, 0))).reshape(4, 3, 6, 4).mean((1, 3))
    np.testing.assert_allclose(kernels.pool(plane, scales, 0.4, 3, 4), expected, rtol=1e-5)


def test_boxes_match_scipy_labelling(rng):
    plane = (rng.random((37, 32)) < 0.25).astype(np.float32)
    grid = kernels.AnchorGrid(np.zeros((4 * 37, 8), np.float32), np.ones(8, np.float32), 128, 1.0)
    grid.mark([(plane, np.ones(32, np.float32), 4, np.inf, 1, 1, 0.5)])
    objects = ndimage.find_objects(ndimage.label(plane, np.ones((3, 3)))[0])
    assert sorted(grid.boxes(0, 0.0)) == sorted([r.start, r.stop, c.start, c.stop] for r, c in objects)


def test_clusters_merge_again_once_they_have_grown():
    anchors = np.array([character == "#" for character in "###...####.########...#"])
    assert cluster(anchors, least_gap=0, gap_share=0.25) == [slice(0, 19), slice(22, 23)]


@pytest.mark.parametrize("frames", [4, 16, 1000])
@pytest.mark.parametrize("chance", [1e-3, 1e-12])
def test_threshold_is_at_or_just_above_the_gamma_quantile(frames, chance):
    assert 0.999 < exceeded(frames, 1, chance) / stats.gamma.isf(chance, frames, scale=1 / frames) < 1.2


def test_a_neighbour_is_kept_and_a_sidelobe_is_not():
    levels = np.full(120, 0.4)
    levels[40:60], levels[100:104] = 1000, 3
    levels[60:90] += 80 * np.sinc(np.linspace(1, 4, 30)) ** 2
    assert separate(levels, np.arange(120) >= 40) == [slice(40, 60), slice(100, 104)]


def test_a_box_is_cut_along_frequency_and_then_time():
    powers = np.ones((40, 64), np.float32)
    powers[5:15, 10:20] = powers[25:35, 10:20] = powers[2:38, 40:44] = 100
    bursts = kernels.cut_bursts(powers, np.ones(64, np.float32), [(0, 40, 4, 60)], 1e30, 6, 3.7, 1.7, 2.6)
    assert bursts == [[5, 15, 10, 20], [25, 35, 10, 20], [2, 38, 40, 44]]


def test_time_on_matches_numpy(rng):
    samples = white(rng, 4003) * np.repeat([1, 9, 1, 2.5, 1], [900, 1500, 700, 200, 703]).astype(np.float32)
    powers = np.mean(np.abs(samples[:4000].reshape(-1, 5)) ** 2, 1)
    envelope = np.convolve(powers, np.full(4, 0.25), "same")
    on = np.flatnonzero(envelope > np.mean(envelope[envelope > 3]) / 6)
    assert kernels.time_on(samples, 5, 3, 6) == pytest.approx((on[0], on[-1], len(on), powers[on].mean()), rel=1e-5)
