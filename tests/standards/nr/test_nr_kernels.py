import numpy as np
import pytest
from numpy.lib.stride_tricks import sliding_window_view

from gnuradio.rfsei.dsp.levels import mean_power
from gnuradio.rfsei.native import kernels
from gnuradio.rfsei.simulate.channel import noise
from gnuradio.rfsei.standards.nr import ssb

PCI = 3 * 211 + 2


def arrived(rng, block, level):
    """Two paths, a phase that steps from symbol to symbol, and noise. Return the block without and with that."""
    response = np.array([1, 0.5j]) @ np.exp(-2j * np.pi * np.outer([6, -11], ssb.SUBCARRIERS) / 384)
    clean = block * response * np.exp(2j * np.pi * 5 / 32 * np.arange(ssb.SYMBOLS))[:, None]
    return clean, clean + noise(rng, block.size, level).reshape(block.shape)


def test_the_sss_and_the_pilots_give_the_identity_the_delay_and_the_bits(rng):
    bits = rng.integers(2, size=ssb.PBCH_BITS, dtype=np.uint8)
    _, received = arrived(rng, ssb.compose(PCI, 6, bits), 0.01)
    group, score, delay, error = kernels.match_sss(received, ssb.pss(2), ssb.sss(2).T, 9.0, 0.07)
    assert (group, delay, error) == (211, pytest.approx(6 / 384), pytest.approx(0, abs=0.02))
    assert 35 < score < ssb.SYNC_LENGTH / 2
    sequence, score, equalised = kernels.match_pilots(
        received, ssb.compose(PCI), ssb.pilots(PCI), ssb.pilot_places(PCI)
    )
    assert sequence == 6
    assert 80 < score < len(ssb.pilot_places(PCI))
    np.testing.assert_array_equal(equalised.take(ssb.pbch_places(PCI)).view(np.float32) < 0, bits)


def test_one_sss_matches_noise_as_rarely_as_its_score_says(rng):
    blocks = noise(rng, 2000 * 960).reshape(-1, ssb.SYMBOLS, ssb.WIDTH)
    scores = np.array([kernels.match_sss(block, ssb.pss(0), ssb.sss(0)[7], 9.0, 0.07)[1] for block in blocks])
    assert np.mean(scores > 3) == pytest.approx(np.exp(-3), rel=0.35)


@pytest.mark.parametrize("pss_gain", ssb.PSS_GAINS)
def test_a_fitted_block_has_far_less_noise_than_the_received_one(rng, pss_gain):
    sent = ssb.compose(PCI, 0, rng.integers(2, size=ssb.PBCH_BITS, dtype=np.uint8))
    clean, received = arrived(rng, sent * np.array([pss_gain, 1, 1, 1])[:, None], 0.1)
    assert mean_power(kernels.fit_block(received, sent, ssb.PSS_GAINS, 0.07)[0] - clean) < 0.01


@pytest.mark.parametrize(("cell_rows", "cell_bins"), [(1, 2), (2, 1), (1, 3)])
def test_outline_scores_match_numpy(rng, cell_rows, cell_bins):
    powers = rng.gamma(4, size=(61 * cell_rows, 24 * cell_bins))
    scores = kernels.outline_scores(powers, cell_rows, cell_bins, 2, 19, 25)

    cells = powers.reshape(61, cell_rows, 24, cell_bins).sum((1, 3))[:, 2:21]
    logs = np.log(cells + np.median(cells, 0))
    folds = [(logs - logs.mean(0))[row::25] for row in range(33)]
    levels = np.pad([fold.sum(0) / (0.177 * len(fold) ** 0.5) for fold in folds], ((7, 7), (0, 0)))
    windows = sliding_window_view(levels, (22, 15))
    before, pss, gaps, pbch, after = (
        windows[:, :, rows][..., columns].mean((2, 3))
        for rows, columns in [
            np.s_[:6, :],
            np.s_[7:9, 4:11],
            np.s_[7:9, [0, 1, 2, 12, 13, 14]],
            np.s_[9:15, :],
            np.s_[16:, :],
        ]
    )
    level = np.minimum((90 * pbch + 14 * pss) / 104, pss + 1.5 / 14**0.5) - np.maximum(gaps - 1.5 / 12**0.5, 0)
    level -= np.clip(np.maximum(before, after) - 1.5 / 90**0.5, 0, np.abs(level) / 2)
    np.testing.assert_allclose(scores, level * 104**0.5, atol=0.01)


def test_the_segment_correlator_matches_numpy(rng):
    sequence, starts, shifts = rng.choice([-1.0, 1.0], 31), [0, 5, 20, 22], [0, 20]
    grid = noise(rng, 3 * 77).reshape(3, 77)
    windows = sliding_window_view(grid, 31, axis=1)
    sums = np.stack([np.add.reduceat(np.roll(windows, shift, -1) * sequence, starts, -1) for shift in shifts], 2)
    expected = (np.abs(sums) ** 2).sum(-1) / (np.abs(windows) ** 2).sum(-1)[..., None]
    found = np.zeros_like(expected)
    for score, _, *place in kernels.SegmentCorrelator(sequence, starts, shifts).search(grid, 1.0):
        found[tuple(place)] = score
    assert np.allclose(found, expected * (expected > 1), rtol=1e-4)


@pytest.mark.parametrize(("starts", "shifts"), [([], []), ([1], []), ([0], [0]), ([0, 10], [3]), ([0, 10, 30], [0])])
def test_the_segment_correlator_refuses_bad_segments(starts, shifts):
    with pytest.raises(ValueError, match="segment"):
        kernels.SegmentCorrelator([1.0] * 20, starts, shifts)
