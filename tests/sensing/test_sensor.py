import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scenes import add_band, reported, sense, shaped, white

from gnuradio.rfsei.dsp.levels import mean_power
from gnuradio.rfsei.errors import SettingError
from gnuradio.rfsei.sensing.clipping import clipped_share
from gnuradio.rfsei.sensing.sensor import IN_FLIGHT, Sensor
from gnuradio.rfsei.sensing.settings import DetectorSettings
from gnuradio.rfsei.signal import Receipt

FLOORS = {
    "flat": lambda f: 0 * f,
    "sloping": lambda f: 15 * f,
    "domed": lambda f: -16 * f**2,
    "rolling off": lambda f: -10 * np.log10(1 + (f / 0.41) ** 30),
    "filtered": lambda f: np.where(abs(f) < 0.32, 0, -60),
}


def only(signals, kind):
    (signal,) = [signal for signal in signals if signal.kind == kind]
    return signal


@pytest.mark.parametrize("rate", [48e3, 250e3, 2.4e6, 20e6, 125e6])
def test_noise_gives_nothing_at_any_rate(rng, rate):
    assert reported(sense(white(rng, 3_000_000), rate)) == []


@pytest.mark.parametrize("count", [1, 700, 1024, 1500, 5000, 20_000, 100_000])
def test_short_noise_gives_nothing_but_is_probed(rng, count):
    signals = sense(white(rng, count), 2e6)
    assert reported(signals) == []
    assert max(len(signal.samples) for signal in signals) == count


@pytest.mark.parametrize("floor", FLOORS)
def test_a_floor_is_no_signal_and_hides_none(rng, floor):
    rate, samples = 4e6, white(rng, 1 << 19)
    assert reported(sense(shaped(samples, FLOORS[floor]), rate)) == []
    add_band(rng, samples, rate, -0.9e6, 200e3, 6)
    add_band(rng, samples, rate, 0.8e6, 300e3, 10, 0.03, 0.002)
    found = reported(sense(shaped(samples, FLOORS[floor]), rate))
    assert len(found) == 2
    assert only(found, "carrier").band_hz == pytest.approx((-1.0e6, -0.8e6), abs=20e3)
    assert only(found, "burst").band_hz == pytest.approx((0.65e6, 0.95e6), abs=70e3)


def test_false_alarms_follow_the_rate_that_is_set(rng):
    rate, samples = 20e6, white(rng, 10_000_000)
    counts = [len(reported(sense(samples, rate, false_alarm_rate=per_s))) for per_s in (1e-3, 1e3)]
    assert counts[0] == 0
    assert 0 < counts[1] <= 1e3 * len(samples) / rate


@pytest.mark.parametrize("rate", [30.72e6, 61.44e6, 125e6])
def test_a_short_packet_a_narrow_carrier_and_a_wide_one_in_one_band(rng, rate):
    samples = white(rng, 1 << 21)
    add_band(rng, samples, rate, -4e6, 20e6, 15)
    add_band(rng, samples, rate, 8.1e6, 10e3, 20)
    add_band(rng, samples, rate, 12e6, 4e6, 12, 0.00731, 30e-6)
    wide, narrow, packet = sorted(reported(sense(samples, rate)), key=lambda signal: signal.offset_hz)
    assert wide.band_hz == pytest.approx((-14e6, 6e6), abs=0.4e6)
    assert wide.snr_db == pytest.approx(15, abs=1)
    assert narrow.band_hz == pytest.approx((8.095e6, 8.105e6), abs=4e3)
    assert narrow.snr_db == pytest.approx(20, abs=3)
    assert packet.band_hz == pytest.approx((10e6, 14e6), abs=1.2e6)
    assert (packet.sample_start / rate, packet.sample_count / rate) == pytest.approx((0.00731, 30e-6), abs=4e-6)


@pytest.mark.parametrize("rate", [4e6, 20e6, 44e6])
def test_a_short_packet_is_found_wherever_it_falls_in_a_frame(rng, rate):
    samples, starts = white(rng, 1 << 20), 20_000 + (30 * 1024 + 37) * np.arange(32)
    for start in starts:
        add_band(rng, samples, rate, 0.2 * rate, 0.4 * rate, 15, start / rate, 30e-6)
    found = sorted(signal.sample_start for signal in reported(sense(samples, rate)))
    assert found == pytest.approx(starts, abs=15e-6 * rate)


def test_a_dc_spike_is_no_signal_even_if_it_drifts(rng):
    rate, samples = 8e6, white(rng, 1 << 20)
    samples += 30 * np.exp(2j * np.pi * 20 / rate * np.arange(len(samples))).astype(np.complex64)
    add_band(rng, samples, rate, 2e6, 1e6, 15, 0.05, 300e-6)
    (burst,) = reported(sense(samples, rate))
    assert burst.offset_hz == pytest.approx(2e6, abs=0.1e6)


def test_a_modulated_carrier_at_the_tuned_frequency_is_a_signal(rng):
    samples = white(rng, 1 << 20) + np.complex64(30)
    add_band(rng, samples, 20e6, 0, 12e3, 25)
    assert only(reported(sense(samples, 20e6)), "carrier").band_hz == pytest.approx((-6e3, 6e3), abs=2e3)


def test_a_carrier_that_fills_nine_tenths_of_the_band_has_edges(rng):
    samples = white(rng, 1 << 19)
    add_band(rng, samples, 10e6, 0.0, 9e6, 10)
    assert only(reported(sense(samples, 10e6)), "carrier").bandwidth_hz == pytest.approx(9e6, rel=0.02)


def test_a_carrier_too_weak_to_report_is_still_probed(rng):
    samples = white(rng, 1 << 19)
    add_band(rng, samples, 10e6, 2e6, 1e6, -7)
    signals = sense(samples, 10e6)
    assert reported(signals) == []
    assert any(signal.band_hz == pytest.approx((1.5e6, 2.5e6), abs=0.1e6) for signal in signals)


def test_isolation_keeps_the_signal_and_removes_a_strong_neighbour(rng):
    rate, samples = 10e6, white(rng, 1 << 18)
    add_band(rng, samples, rate, 1e6, 400e3, 20)
    add_band(rng, samples, rate, 2.2e6, 400e3, 45)
    wanted = min(reported(sense(samples, rate)), key=lambda signal: signal.offset_hz)
    assert wanted.sample_rate < 1e6
    assert mean_power(wanted.samples) == pytest.approx(100 * 400e3 / rate, rel=0.1)
    assert wanted.power_dbfs == pytest.approx(10 * np.log10(4), abs=0.5)


@pytest.fixture(scope="module")
def mixed_scene():
    rng = np.random.default_rng(1)
    samples = white(rng, 130_000)
    add_band(rng, samples, 48e3, -9e3, 5e3, 15)
    add_band(rng, samples, 48e3, 12e3, 6e3, 15, 0.9, 0.3)
    return samples, [vars(signal) for signal in sense(samples, 48e3)]


@given(st.integers(200, 70_000))
def test_chunking_changes_nothing(mixed_scene, chunk):
    samples, expected = mixed_scene
    np.testing.assert_equal([vars(signal) for signal in sense(samples, 48e3, chunk)], expected)


@pytest.mark.parametrize("gain", [1e-12, 1e-3, 3e4, 1e12])
def test_gain_changes_only_the_level(mixed_scene, gain):
    samples, expected = mixed_scene
    for signal, clean in zip(sense(samples * np.float32(gain), 48e3), expected, strict=True):
        assert (signal.kind, signal.sample_start, signal.offset_hz) == (
            clean["kind"],
            clean["sample_start"],
            clean["offset_hz"],
        )
        assert signal.snr_db == pytest.approx(clean["snr_db"], abs=0.01)


def bursty_sensor(rng, lossless):
    samples = white(rng, 1 << 20)
    for number in range(60):
        add_band(rng, samples, 20e6, (number % 4 - 1.5) * 4e6, 1e6, 20, 0.0003 + 0.0006 * number, 50e-6)
    sensor = Sensor(DetectorSettings(20e6), lossless=lossless)
    sensor.push(samples)
    return sensor


def test_a_lossless_sensor_waits_at_its_limit_and_loses_nothing(rng):
    sensor, sent, most = bursty_sensor(rng, lossless=True), [], 0
    while sensor.waiting:
        batch = list(sensor.signals())
        sent, most = sent + batch, max(most, sensor.in_flight)
        for signal in batch:
            sensor.acknowledge(Receipt(signal.signal_id))
    assert (len(reported(sent)), most, sensor.dropped) == (60, IN_FLIGHT, 0)


def test_a_lossy_sensor_drops_at_its_limit_and_counts(rng):
    sensor = bursty_sensor(rng, lossless=False)
    sent = list(sensor.signals())
    assert (sensor.waiting, len(sent)) == (False, IN_FLIGHT)
    assert len(reported(sent)) + sensor.dropped == 60


@pytest.mark.parametrize(
    ("name", "value"),
    [("sample_rate", 0), ("sample_rate", np.nan), ("fft_size", 1000), ("fft_size", 64), ("false_alarm_rate", 0)],
)
def test_a_bad_setting_is_named_with_its_range(name, value):
    with pytest.raises(SettingError, match=f"{name} is .* must be .*from"):
        DetectorSettings(**{"sample_rate": 1e6, name: value})


def test_clipping_is_told_from_noise_tones_and_coarse_steps(rng):
    values = rng.standard_normal(16_000)
    assert clipped_share(np.clip(values, -2, 2).view(complex)) == pytest.approx(0.0455, abs=0.005)
    for clean in (values.view(complex), np.round(values).view(complex), np.exp(0.1j * np.arange(8000)), np.zeros(99)):
        assert clipped_share(clean) == 0


@pytest.mark.parametrize("count", [1000, 2300, 5000])
def test_a_burst_in_a_clip_shorter_than_a_few_frames_is_one_signal(rng, count):
    rate, samples = 2e6, white(rng, count)
    add_band(rng, samples, rate, 2e5, 8e5, 15, 0.3 * count / rate, 0.4 * count / rate)
    (found,) = reported(sense(samples, rate))
    assert found.band_hz == pytest.approx((-2e5, 6e5), abs=1e5)
    assert (found.sample_start, found.sample_count) == pytest.approx((0.3 * count, 0.4 * count), abs=0.08 * count)


def test_a_weak_burst_that_nearly_fills_the_band_is_no_step_in_gain(rng):
    rate, samples = 2e6, white(rng, 60_000)
    add_band(rng, samples, rate, 0, 0.92 * rate, 8, 0.01, 0.006)
    assert only(reported(sense(samples, rate)), "burst").bandwidth_hz == pytest.approx(0.92 * rate, rel=0.03)


def test_the_two_lobes_of_wide_fsk_are_one_burst(rng):
    rate, samples = 1e6, white(rng, 150_000)
    for offset_hz in (176e3, 224e3):
        add_band(rng, samples, rate, offset_hz, 24e3, 30, 0.05, 0.016)
    (found,) = reported(sense(samples, rate))
    assert found.band_hz == pytest.approx((164e3, 236e3), abs=5e3)


@pytest.mark.parametrize(("rate", "on_frames", "off_frames"), [(2.4e6, 9, 17), (2.4e6, 30, 20), (61.44e6, 25, 30)])
@pytest.mark.parametrize("snr_db", [12, 35])
def test_bursts_that_recur_with_short_pauses_are_no_carrier(rng, rate, on_frames, off_frames, snr_db):
    hop = DetectorSettings(rate).hop
    period = (on_frames + off_frames) * hop
    samples, starts = white(rng, 9 * period), 2000 + period * np.arange(9)
    for start in starts:
        add_band(rng, samples, rate, 0.2 * rate, 0.1 * rate, snr_db, start / rate, on_frames * hop / rate)
    add_band(rng, samples, rate, -0.2 * rate, 0.02 * rate, 10)
    found = reported(sense(samples, rate))
    assert only(found, "carrier").offset_hz == pytest.approx(-0.2 * rate, rel=0.01)
    assert sorted(one.sample_start for one in found if one.kind == "burst") == pytest.approx(starts, abs=200)


@pytest.mark.parametrize("chunk", [1001, 20_003, 1 << 30])
def test_packed_samples_give_what_their_floats_do(mixed_scene, chunk):
    pairs = np.round(mixed_scene[0].view(np.float32) * 1000).astype(np.int16).reshape(-1, 2)
    expected = sense((pairs @ [1, 1j] / 32768).astype(np.complex64), 48e3)
    assert len(reported(expected)) >= 2
    np.testing.assert_equal(list(map(vars, sense(pairs, 48e3, chunk))), list(map(vars, expected)))


@pytest.mark.parametrize("count", range(40_001, 40_100, 17))
def test_a_signal_that_is_on_at_the_end_stops_with_the_stream(rng, count):
    rate, samples = 2e6, white(rng, count)
    add_band(rng, samples, rate, 300e3, 10e3, 30)
    assert count - 500 < only(reported(sense(samples, rate)), "carrier").sample_stop <= count


@pytest.mark.parametrize("value", [1e12, 5e15, 1e20, np.nan])
def test_one_corrupt_sample_spoils_no_later_epoch(rng, value):
    rate = 2e6
    epoch = DetectorSettings(rate).epoch_samples
    samples = white(rng, 4 * epoch)
    samples[epoch // 2] = value
    add_band(rng, samples, rate, 300e3, 100e3, 15, 3.5 * epoch / rate, 0.002)
    (found,) = [signal for signal in reported(sense(samples, rate)) if signal.sample_stop > 2 * epoch]
    assert found.sample_start == pytest.approx(3.5 * epoch, abs=200)
