import numpy as np
import pytest

from gnuradio.rfsei.dsp.resample import resample
from gnuradio.rfsei.native import kernels
from gnuradio.rfsei.simulate.channel import noise
from gnuradio.rfsei.standards.wifi import dsss, ofdm, ofdm_transmitter, receiver
from gnuradio.rfsei.standards.wifi.traffic import frame

SIZE = 128


def spectra(samples):
    frames = np.lib.stride_tricks.sliding_window_view(samples, SIZE)[:: SIZE // 2]
    return np.fft.fft(frames * np.sin(np.pi * (np.arange(SIZE) + 0.5) / SIZE))


def scan(samples, comb_threshold=1.0, code_threshold=1.0):
    return kernels.WifiGate(SIZE, 1 / 16, comb_threshold, dsss.BARKER, 1 / 20, code_threshold).scan(samples)


def test_the_gate_scores_combs_as_numpy_does(rng):
    samples = noise(rng, 777)
    power = np.abs(spectra(samples)) ** 2
    contrast = power / (power + np.mean([np.roll(power, gap, 1) for gap in (-5, -3, 3, 5)], 0))
    scores = np.mean([np.roll(contrast, 8 * tooth, 1) for tooth in range(-6, 7) if tooth], 0)
    row, column = np.unravel_index(scores.argmax(), scores.shape)
    [(middle, frequency)], _ = scan(samples, comb_threshold=scores.max() - 1e-4)
    assert middle == (row + 1) * SIZE // 2
    assert frequency % 1 * SIZE == pytest.approx(column, abs=0.5)
    assert scan(samples, comb_threshold=scores.max() + 1e-4) == ([], [])


def test_the_gate_scores_spreading_as_numpy_does(rng):
    samples = noise(rng, 13 * SIZE // 2)
    phasors, lower = np.exp(1j * np.angle(spectra(samples))), np.fft.fftfreq(SIZE, 1 / 20)
    steps = np.exp(-2j * np.pi * np.arange(12) * 3.2) @ (np.roll(phasors, -6, 1) * phasors.conj())
    below, above = (np.exp(-2j * np.pi * np.outer(lower + f, np.arange(11)) / 11) @ dsss.BARKER for f in (0, 1))
    expected = np.exp(1j * np.angle(above * below.conj())) * (np.abs(lower + 0.5) < 5.5)
    scores = np.abs([np.vdot(np.roll(expected, k), steps) for k in range(SIZE)]) / (12 * np.count_nonzero(expected))
    _, [(_, frequency)] = scan(samples, code_threshold=scores.max() - 1e-4)
    assert frequency % 1 * SIZE == scores.argmax()
    assert scan(samples, code_threshold=scores.max() + 1e-4) == ([], [])


@pytest.mark.parametrize("blocks", [1, 2, 3, 6, 7, 9, 13])
def test_the_gate_scores_a_block_alike_wherever_it_lies(rng, blocks):
    spread = resample(np.kron(rng.choice([-1, 1], 50), dsss.BARKER).astype(np.complex64), 11e6, 20e6)
    block = spread[: 13 * SIZE // 2] + noise(rng, 13 * SIZE // 2)
    highest = max(level for level in np.arange(0.2, 1, 0.01) if scan(block, code_threshold=level)[1])
    for place in range(blocks):
        samples = np.pad(block, (6 * SIZE * place, 6 * SIZE * (blocks - 1 - place)))
        assert scan(samples, code_threshold=highest)[1] == [(6 * SIZE * place + 13 * SIZE / 4, 0)]
        assert scan(samples, code_threshold=highest + 0.01)[1] == []


def test_the_demodulator_returns_what_was_sent_times_the_channel_gain(rng):
    sections = ofdm_transmitter.legacy_sections(frame(rng, 101), 48, 1)
    sent, taps = sections[-1].spectra, [1, 0, 0.5j, -0.2]
    samples = np.convolve(ofdm_transmitter.synthesise(sections, 20, 1), taps)
    samples = samples * np.exp(2j * np.pi * 0.021 * np.arange(len(samples)))
    symbols, gains, frequency, power = receiver.known_symbols().demodulate(samples, 192, 0.025, len(sent))
    expected = np.abs(np.fft.fftshift(np.fft.fft(taps, 64)) * ofdm.LONG_TRAINING)
    np.testing.assert_allclose(gains, expected, atol=1e-3)
    np.testing.assert_allclose(symbols, sent * expected, atol=1e-2)
    assert (frequency, power) == pytest.approx((0.021, (expected**2).sum() / 52), rel=1e-3)


@pytest.mark.parametrize("rate", ofdm.MODES)
def test_the_decoder_does_as_well_as_exact_likelihoods(rng, rate):
    mode, count = ofdm.MODES[rate], 400
    bits = rng.integers(2, size=count * mode.data_bits, dtype=np.uint8)
    bits[-6:] = 0
    coded, gains = ofdm.CODE.encode(bits), np.abs(noise(rng, 48)) + 0.3
    sent = mode.modulate(coded)
    deviation = {6: 1.2, 9: 0.75, 12: 0.85, 18: 0.52, 24: 0.45, 36: 0.27, 48: 0.18, 54: 0.15}[rate]
    symbols = sent * gains + deviation * noise(rng, sent.size).reshape(sent.shape)

    points, first = np.unique(sent.round(6), return_index=True)
    labels = coded.reshape(count, -1)[:, mode.places].reshape(-1, mode.depth)[first]
    distances = np.abs(symbols[..., None] - gains[:, None] * points) ** 2
    ratios = [distances[..., ones == 1].min(-1) - distances[..., ones == 0].min(-1) for ones in labels.T]
    soft = np.zeros((count, 2 * mode.data_bits))
    soft[:, mode.places] = np.stack(ratios, -1).reshape(count, -1)
    reference_errors = (ofdm.CODE.decoder.decode(soft.ravel(), False) != bits).sum()

    spectra, all_gains = np.zeros((count, 64), complex), np.zeros(64)
    spectra[:, mode.carriers], all_gains[mode.carriers] = symbols, gains
    data = receiver.frame_decoder(mode).decode(spectra, all_gains, len(bits))
    errors = (np.unpackbits(np.frombuffer(data, np.uint8), bitorder="little") != bits).sum()
    assert 0 < reference_errors < len(bits) / 8
    assert errors < 1.25 * reference_errors


@pytest.mark.parametrize(
    ("carriers", "places", "bit_count"),
    [([0, 64], [0, 1], 1), ([0, 1], [0, 2], 1), ([0, 1], [0], 1), ([0, 1], [0, 1], 2)],
)
def test_the_decoder_refuses_what_lies_out_of_bounds(carriers, places, bit_count):
    with pytest.raises(ValueError, match=r"outside|needs|too few"):
        kernels.WifiDecoder(ofdm.GENERATORS, carriers, [1], places, 2).decode(np.ones((1, 64)), np.ones(64), bit_count)
