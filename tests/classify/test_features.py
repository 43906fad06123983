import numpy as np
import pytest
from excerpts import received
from hypothesis import given
from hypothesis import strategies as st

from gnuradio.rfsei.classify import paper_features
from gnuradio.rfsei.classify.architectures import READABLE_INPUTS
from gnuradio.rfsei.classify.features import FACTS, PARTS, POINTS, ROWS, START_FACTS, STEPS, TRACKS, features
from gnuradio.rfsei.dsp.levels import unit_power
from gnuradio.rfsei.dsp.resample import resample
from gnuradio.rfsei.native import kernels
from gnuradio.rfsei.simulate.channel import noise
from gnuradio.rfsei.standards.base import Excerpt, Waveform
from gnuradio.rfsei.standards.ble import transmitter as ble
from gnuradio.rfsei.standards.ble.phy import LE_1M, LE_2M
from gnuradio.rfsei.standards.nr.carrier import Carrier
from gnuradio.rfsei.standards.uplink import nr


def row(excerpt, name):
    return features(excerpt)[ROWS.index(name) * POINTS :][:POINTS]


def fact(excerpt, name):
    return features(excerpt)[sum(PARTS[:2]) + FACTS.index(name)]


def middles(values):
    return np.sort(values)[np.arange(1, 2 * POINTS, 2) * len(values) // (2 * POINTS)]


def prefixed_noise(rng, rate, useful, prefix, count):
    symbols = np.fft.ifft(noise(rng, count * useful).reshape(count, -1) * (np.abs(np.fft.fftfreq(useful)) < 0.3))
    samples = np.hstack((symbols[:, -prefix:], symbols)).ravel() * np.sqrt(useful / 0.6)
    return Waveform(samples.astype(np.complex64), rate, 0.6 * rate, {})


@pytest.mark.parametrize("count", [300, 1024, 3001])
def test_rows_match_numpy(rng, count):
    samples = np.exp(2j * np.pi * rng.normal(0.1, 0.05, count).cumsum()) * rng.uniform(0.97, 1.03, count)
    excerpt = Excerpt(samples.astype(np.complex64), 5e6, 2.5e6)
    window = unit_power(samples[kernels.active_span(excerpt.samples)])
    size, stride = 1 << (count - 1).bit_length(), 1 + count // 2048
    powers, squared = np.abs(np.fft.fft([window, window**2], size)) ** 2 / len(window)
    lags = np.abs(np.fft.ifft(powers)) ** 0.5
    turns = window[1:] * window[:-1].conj()
    expected = {
        "spectrum": np.log10(np.fft.fftshift(powers).reshape(POINTS, -1).mean(1) + 1e-5),
        "squared_spectrum": np.log10(np.fft.fftshift(squared).reshape(POINTS, -1).max(1) + 1e-5),
        "amplitudes": middles(np.abs(window[::stride])),
        "frequencies": np.arcsinh(2.5 * middles(np.angle(turns[::stride] / turns.mean()))),
    }
    for name, values in expected.items():
        np.testing.assert_allclose(row(excerpt, name), values, atol=2e-3, err_msg=name)
    below = (0.2e-6 * np.arange(1, POINTS + 1) * 5e6).astype(int)
    np.testing.assert_allclose(row(excerpt, "wifi_lags"), np.maximum(lags[below], lags[below + 1]), atol=2e-3)


@pytest.mark.parametrize("rate", [10e6, 20e6, 25e6, 56e6])
def test_a_wifi_symbol_length_peaks_at_one_place_at_any_rate(rng, rate):
    excerpt = received(rng, prefixed_noise(rng, 20e6, 64, 16, 100), 15, rate, idle_s=50e-6)
    lags = row(excerpt, "wifi_lags")
    assert 0.2 * (5 + lags[4:].argmax()) == pytest.approx(3.2)


@pytest.mark.parametrize("rate", [1.92e6, 2.4e6, 12.5e6])
def test_a_cells_prefixes_give_a_line_at_its_symbol_rate(rng, rate):
    excerpt = received(rng, prefixed_noise(rng, 2.1e6, 140, 10, 200), 15, rate)
    lines = row(excerpt, "subframe_prefix_15k")
    assert lines[14] > 1 + np.median(lines)
    assert row(excerpt, "subframe_prefix_30k")[14] < lines[14] - 0.7


def test_a_repeating_frame_is_found_despite_a_clock_error(rng):
    frame = resample(noise(rng, 9_600), 0.96e6, 1.92e6)
    assert fact(Excerpt(np.tile(frame, 2), 1.92e6 * (1 + 100e-6), 1e6), "frame_repeat") > 0.95
    assert fact(Excerpt(noise(rng, 40_000), 1.92e6, 1e6), "frame_repeat") < 0.3
    assert fact(Excerpt(frame[:-500], 1.92e6, 1e6), "has_next_frame") == 0


def test_idle_time_is_no_part_of_the_duration(rng):
    excerpt = Excerpt(np.pad(noise(rng, 2000), 5000), 2e6, 1e6)
    assert 10 ** fact(excerpt, "duration") == pytest.approx(1.0, rel=0.05)


def test_a_weak_bursts_start_is_found_in_long_noise(rng):
    samples = noise(rng, 60_000)
    samples[31_111:36_000] += noise(rng, 4889, 2.5)
    span = kernels.active_span(samples)
    assert span.start == pytest.approx(31_111, abs=20)
    assert span.stop == pytest.approx(36_000, abs=250)


@pytest.mark.parametrize("rate", [11e6, 25e6])
@pytest.mark.parametrize(("spacing_hz", "track"), [(15_000, "comb_30k"), (30_000, "comb_60k")])
def test_nr_pilots_show_as_a_comb_in_the_third_symbol(rng, rate, spacing_hz, track):
    waveform = nr.transmit(rng, nr.Grant(carrier=Carrier(spacing_hz, 20, 2e9), spread=False, additional_pilots=0))
    excerpt = Excerpt(resample(waveform.samples, waveform.sample_rate, rate), rate, waveform.bandwidth_hz)
    comb = features(excerpt)[len(ROWS) * POINTS + TRACKS.index(track) * STEPS :][:STEPS]
    symbol_steps = 60e3 / spacing_hz
    assert comb.argmax() == pytest.approx(2 * symbol_steps, abs=1.01)
    assert comb.max() > 0.45 > 2 * np.median(comb[: round(14 * symbol_steps)])


@pytest.mark.parametrize("rate", [4e6, 7.68e6])
@pytest.mark.parametrize(("phy", "name"), [(LE_1M, "advertising_1m"), (LE_2M, "advertising_2m")])
def test_only_an_advertising_packet_matches_its_address(rng, rate, phy, name):
    packets = ble.advertising_packet(rng, phy, 20), ble.data_packet(rng, phy, 20, 0x50654A1B, 1)
    excerpts = [received(rng, ble.transmit(packet), 20, rate, idle_s=50e-6) for packet in packets]
    advertising, other = (features(each)[START_FACTS.index(name) - len(START_FACTS)] for each in excerpts)
    assert advertising > 0.75 > other


def test_a_short_training_field_repeats_at_the_start(rng):
    samples = np.concatenate((np.zeros(500), np.tile(np.exp(7j * rng.random(16)), 10), noise(rng, 2000)))
    repeats = features(Excerpt(samples, 20e6, 16e6))[sum(PARTS[:3]) + POINTS :][:POINTS]
    assert 20 <= repeats.argmax() <= 32  # it starts 24 steps in, and lasts 16
    assert repeats.max() > 0.8 > 2 * repeats[44:].max()


@pytest.mark.parametrize("rate", [20e6, 31e6, 56e6])
def test_the_papers_lags_are_in_seconds(rng, rate):
    excerpt = received(rng, prefixed_noise(rng, 20e6, 64, 16, 200), 15, rate)
    lags = paper_features.features(excerpt).reshape(len(paper_features.ROWS), -1)[1]
    assert paper_features.LAGS_S[(lags * (paper_features.LAGS_S > 1e-6)).argmax()] == pytest.approx(3.2e-6, rel=0.02)


def test_the_papers_features_span_0_to_1_and_see_only_a_millisecond(rng):
    samples = noise(rng, 8000)
    rows = paper_features.features(Excerpt(samples, 4e6, 4e6)).reshape(len(paper_features.ROWS), -1)
    assert (set(rows.min(1)), set(rows.max(1))) == ({0}, {1})
    samples[4200:] = samples[4200:].conj()
    np.testing.assert_array_equal(paper_features.features(Excerpt(samples, 4e6, 4e6)), rows.ravel())


def test_scale_does_not_matter(rng):
    samples = noise(rng, 30_000)
    np.testing.assert_allclose(
        features(Excerpt(samples, 2e6, 1e6)), features(Excerpt(samples * 1000, 2e6, 1e6)), atol=0.01
    )


@pytest.mark.filterwarnings("error")
@pytest.mark.parametrize("value", [0, 1, 1e-30, 1e30, np.nan, np.inf])
@pytest.mark.parametrize("kind", READABLE_INPUTS)
@given(count=st.integers(0, 70) | st.integers(0, 50_000), rate=st.floats(1, 1e9), fill=st.floats(0, 1))
def test_odd_samples_give_finite_features(kind, value, count, rate, fill):
    values = kind.extract(Excerpt(np.full(count, value, np.complex64), rate, fill * rate))
    assert values.shape == (kind.size,)
    assert np.isfinite(values).all()
