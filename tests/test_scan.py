"""The whole path, from samples to records."""

import gc
import tracemalloc
from dataclasses import replace

import numpy as np
import pytest
from gnuradio import rfsei
from hypothesis import given, settings
from hypothesis import strategies as st
from scenes import add_band, shaped, white

from gnuradio.rfsei.dsp.resample import resample, shift
from gnuradio.rfsei.engine import Scanner
from gnuradio.rfsei.sensing.sensor import Sensor
from gnuradio.rfsei.sensing.settings import DetectorSettings
from gnuradio.rfsei.simulate.demo import NOISE_POWER, Placed, draw_where, render


def scene(rng, rate, duration_s, *placed):
    return render(rng, list(placed), rate, duration_s) / np.float32(NOISE_POWER**0.5)


def lte(rng, duration_s, n_rb=6):
    return draw_where(rng, "lte_dl", duration_s, n_rb=n_rb)


def span_s(record, rate):
    return record.sample_start / rate, (record.sample_start + record.sample_count) / rate


@pytest.mark.parametrize(("start_s", "stop_s"), [(0, 3.4), (0.31, 2.93), (0.37, 0.52), (0.35, 0.41), (3.39, 3.4)])
def test_a_signal_of_any_length_is_one_record(rng, start_s, stop_s):
    rate, samples = 500e3, white(rng, 1_700_000)
    add_band(rng, samples, rate, 100e3, 40e3, 15, start_s, stop_s - start_s)
    (record,) = rfsei.scan_samples(samples, rate)
    assert span_s(record, rate) == pytest.approx((start_s, stop_s), abs=0.012)
    assert (record.label, record.proof, record.stage) == ("unknown", None, "no sync")


def test_a_swinging_fm_carrier_is_one_record(rng):
    rate, time_s = 1e6, np.arange(600_000) / 1e6
    samples = white(rng, len(time_s)) + 5 * np.exp(2j * np.pi * (2e5 * time_s + 12 * np.sin(2 * np.pi * 800 * time_s)))
    (record,) = rfsei.scan_samples(samples, rate)
    assert (record.offset_hz, record.bandwidth_hz) == pytest.approx((200e3, 125e3), abs=10e3)


def test_a_steady_cell_is_announced_then_rarely_checked_and_is_one_record(rng):
    rate, cell = 2.4e6, lte(rng, 0.04)
    samples = np.tile(scene(rng, rate, 0.04, Placed("lte_dl", cell, 0.4e6, 0, 15)), 25) + white(rng, 2_400_000)
    analyser, excerpts = rfsei.Analyser(), []
    analyse = analyser.analyse
    analyser.analyse = lambda signal: excerpts.append(len(signal.samples) / signal.sample_rate) or analyse(signal)
    scanner = Scanner(Sensor(DetectorSettings(rate)), analyser)
    (opened,) = scanner.push(samples)
    (closed,) = scanner.end_segment()
    assert (opened.state, closed.state, opened.signal_id) == ("open", "closed", closed.signal_id)
    assert (closed.evidence["pci"], closed.sample_start, closed.sample_count) == (cell.evidence["pci"], 0, len(samples))
    assert closed.offset_hz == pytest.approx(0.4e6, abs=300)
    assert sum(excerpts) < 0.45


def test_a_cell_that_comes_and_goes_is_recorded_for_that_time(rng):
    rate = 3.84e6
    (record,) = rfsei.scan_samples(scene(rng, rate, 0.8, Placed("lte_dl", lte(rng, 0.3), -1e6, 0.21, 15)), rate)
    assert record.label == "lte_dl"
    assert span_s(record, rate) == pytest.approx((0.21, 0.51), abs=0.055)


def test_a_cell_wider_than_the_recording_is_proved(rng):
    cell = lte(rng, 0.03, n_rb=50)
    samples = shift(resample(cell.samples, cell.sample_rate, 2.048e6), 90e3, 2.048e6)
    (record,) = rfsei.scan_samples(samples + 0.1 * white(rng, len(samples)), 2.048e6, 806e6)
    assert (record.evidence["pci"], record.bandwidth_hz) == (cell.evidence["pci"], 9e6)
    assert record.frequency_hz == pytest.approx(806.09e6, abs=300)


def test_packets_across_epochs_and_at_both_ends_are_each_one_record(rng):
    rate, packet = 4e6, draw_where(rng, "ble", 0.001, phy="1m", channel=38)
    length_s, epoch_s = len(packet.samples) / packet.sample_rate, DetectorSettings(rate).epoch_samples / rate
    starts = [0, epoch_s - length_s / 2, 2 * epoch_s - length_s, 3 * epoch_s + 1e-5, 0.17 - length_s]
    samples = scene(rng, rate, 0.17, *(Placed("ble", packet, 0.7e6, start, 20) for start in starts))
    records = rfsei.scan_samples(samples, rate)
    assert [(record.label, record.proof) for record in records] == [("ble", "crc")] * len(starts)
    assert sorted(record.sample_start / rate for record in records) == pytest.approx(starts, abs=20e-6)


def test_wifi_with_no_idle_time_loses_and_repeats_no_packet(rng):
    packet = draw_where(rng, "wifi", 0.001, widest_hz=19e6, format="legacy", rate_mbps=12)
    one = np.pad(resample(packet.samples, packet.sample_rate, 20e6), (0, 37))
    count = 2_000_000 // len(one)
    records = rfsei.scan_samples(np.tile(one, count) + 0.05 * white(rng, count * len(one)), 20e6)
    assert [(record.label, record.proof) for record in records] == [("wifi", "crc")] * count


def test_ble_right_beside_wifi_gives_both(rng):
    wifi = draw_where(rng, "wifi", 0.001, widest_hz=19e6, format="legacy", rate_mbps=6)
    ble = draw_where(rng, "ble", 0.001, phy="1m", channel=37)
    placed = Placed("wifi", wifi, -2e6, 0.004, 20), Placed("ble", ble, 7.4e6, 0.004, 20)
    assert sorted(record.label for record in rfsei.scan_samples(scene(rng, 25e6, 0.01, *placed), 25e6)) == [
        "ble",
        "wifi",
    ]


@pytest.mark.parametrize("seed", range(4))
def test_an_nr_cell_is_one_record_at_any_load(seed):
    rng = np.random.default_rng(seed)
    cell = draw_where(rng, "nr_dl", 0.1, widest_hz=10e6)
    (record,) = rfsei.scan_samples(scene(rng, 15.36e6, 0.1, Placed("nr_dl", cell, 1e6, 0, 20)), 15.36e6)
    assert (record.label, record.evidence["pci"]) == ("nr_dl", cell.evidence["pci"])
    assert record.duration_s > 0.07


@pytest.mark.parametrize(("mode", "proof"), [("hybrid", "crc"), ("expert", "crc"), ("cnn", None)])
def test_modes(rng, mode, proof):
    samples = scene(rng, 8e6, 0.01, Placed("ble", draw_where(rng, "ble", 0.001, phy="1m", channel=37), 2e6, 0.003, 20))
    (record,) = rfsei.scan_samples(samples, 8e6, analyser=rfsei.Analyser(mode))
    assert (record.label, record.proof, record.guess) == ("ble", proof, None if mode == "expert" else "ble")


@settings(max_examples=15)
@given(st.lists(st.sampled_from([0, 1, -1j, 1e-30, 1e30, np.nan, np.inf]), max_size=6), st.integers(1, 9000))
def test_no_samples_are_too_odd(values, run):
    records = rfsei.scan_samples(np.repeat(np.array(values, np.complex64), run), 4e6)
    assert all(record.label == "unknown" and record.to_json() for record in records)


def test_memory_does_not_grow_with_the_stream(rng):
    rate, samples = 1e6, white(rng, 500_000)
    add_band(rng, samples, rate, 2e5, 50e3, 15)
    for start_s in np.arange(0.01, 0.5, 0.05):
        add_band(rng, samples, rate, -2e5, 50e3, 15, start_s, 0.005)
    scanner, used, count = Scanner(Sensor(DetectorSettings(rate))), [], 0
    tracemalloc.start()
    for _ in range(24):
        count += sum(record.state == "closed" for record in scanner.push(samples))
        gc.collect()
        used.append((tracemalloc.get_traced_memory()[0], len(gc.get_objects())))
    tracemalloc.stop()
    assert count >= 220
    (early_bytes, early_objects), (late_bytes, late_objects) = np.min(used[4:12], 0), np.min(used[-8:], 0)
    assert late_objects < early_objects + 100  # fewer than the records between them
    assert late_bytes < early_bytes + samples.nbytes / 4  # signals in flight come and go


@pytest.mark.parametrize("count", [1, 96])
def test_hopping_bursts_give_one_record_each_and_no_carrier(rng, count):
    rate, spacing_s = 4e6, 0.004 if count == 1 else 0.0015
    samples = white(rng, round(count * spacing_s * rate))
    for index in range(count):
        add_band(rng, samples, rate, -1.6e6 + index % 6 * 6e5, 2e5, 15, (index + 1) * spacing_s - 0.0005, 0.0005)
    durations = [record.duration_s for record in rfsei.scan_samples(samples, rate)]
    assert durations == pytest.approx([0.0005] * count, abs=100e-6)


def tone(rate, count, frequency_hz, snr_db, drift_hz_per_s=0.0):
    """Its SNR is that in one of the detector's bins."""
    time_s = np.arange(count) / rate
    phase = 2 * np.pi * (frequency_hz + drift_hz_per_s / 2 * time_s) * time_s
    return (10 ** (snr_db / 20) / 32 * np.exp(1j * phase)).astype(np.complex64)


@pytest.mark.parametrize(
    "carriers",
    [
        pytest.param([(300e3, 12e3, 60), (400e3, 12e3, 12)], id="48 dB apart"),
        pytest.param([(200e3 + 75e3 * number, 12e3, 7) for number in range(3)], id="a weak row"),
        pytest.param([(200e3 + 25e3 * number, 10e3, 40) for number in range(6)], id="channels"),
        pytest.param([(1.05e6, 200e3, 30)], id="at the band's edge"),
    ],
)
def test_steady_carriers_are_one_record_each(rng, carriers):
    samples = white(rng, 1_500_000)
    for carrier in carriers:
        add_band(rng, samples, 2.4e6, *carrier)
    records = sorted(rfsei.scan_samples(samples, 2.4e6), key=lambda record: record.offset_hz)
    assert [record.offset_hz for record in records] == pytest.approx([carrier[0] for carrier in carriers], abs=2e3)
    assert [record.snr_db for record in records] == pytest.approx([carrier[2] for carrier in carriers], abs=1.5)
    assert {record.sample_count for record in records} == {len(samples)}


def test_a_drifting_tone_is_one_record_that_spans_its_path(rng):
    (record,) = rfsei.scan_samples(white(rng, 2_400_000) + tone(2.4e6, 2_400_000, 300e3, 40, 10e3), 2.4e6)
    edges = record.offset_hz - record.bandwidth_hz / 2, record.offset_hz + record.bandwidth_hz / 2
    assert edges == pytest.approx((300e3, 310e3), abs=1.5 * DetectorSettings(2.4e6).bin_hz)


def test_sidelobes_are_not_signals(rng):
    count = 960_000
    unshaped = rng.choice([-1, 1], count // 24).repeat(24) * tone(2.4e6, count, 300e3, 36)
    pulses = np.tile(np.arange(1000) < 24, count // 1000) * tone(2.4e6, count, 300e3, 45)
    for keyed in (unshaped, pulses):
        (record,) = rfsei.scan_samples(white(rng, count) + keyed, 2.4e6)
        assert record.offset_hz == pytest.approx(300e3, abs=30e3)


def test_steps_in_the_receivers_gain_are_not_signals(rng):
    samples = white(rng, 1_200_000) * np.tile(np.repeat([1, 2], 24_000), 25).astype(np.float32)
    assert rfsei.scan_samples(samples, 2.4e6) == []


def test_bursts_with_no_noise_keep_their_times():
    samples, starts = np.zeros(1_200_000, np.complex64), [120_000, 700_000]
    for start in starts:
        samples[start : start + 48_000] = tone(2.4e6, 48_000, 200e3, 20)
    records = rfsei.scan_samples(samples, 2.4e6)
    assert [(record.sample_start, record.sample_count) for record in records] == [
        pytest.approx((start, 48_000), abs=2000) for start in starts
    ]


def test_a_cell_that_replaces_another_does_not_take_its_time(rng):
    first, second = lte(rng, 0.4), lte(rng, 0.6)
    samples = scene(rng, 3.84e6, 1.0, Placed("lte_dl", first, 1e6, 0, 15), Placed("lte_dl", second, 1e6, 0.4, 15))
    spans = {record.evidence.get("pci"): span_s(record, 3.84e6) for record in rfsei.scan_samples(samples, 3.84e6)}
    assert spans[first.evidence["pci"]][1] <= 0.46
    assert spans[second.evidence["pci"]] == pytest.approx((0.4, 1.0), abs=0.06)


def test_speech_on_fm_is_one_record(rng):
    audio = resample(white(rng, 1000), 1e4, 4e6).real
    samples = white(rng, len(audio)) + 2 * np.exp(2j * np.pi * np.cumsum(1e6 + 35e3 * audio) / 4e6)
    (record,) = rfsei.scan_samples(samples, 4e6)
    assert (record.offset_hz, record.sample_count) == pytest.approx((1e6, len(samples)), rel=0.02)


def test_a_packet_that_fading_cuts_apart_is_proved_between_probes(rng):
    packet = draw_where(rng, "wifi", 0.0005, widest_hz=19e6, format="ht")
    notched = shaped(packet.samples, lambda f: np.where(abs(f * packet.sample_rate - 1e6) < 2e6, -25, 0))
    samples = scene(rng, 25e6, 0.07, Placed("wifi", replace(packet, samples=notched), 1e6, 0.05, 15))
    assert [(record.label, record.proof) for record in rfsei.scan_samples(samples, 25e6)] == [("wifi", "crc")]


def test_a_busy_band_does_not_merge_into_one_signal(rng):
    rate, samples = 61.44e6, white(rng, 1 << 21)
    bands = [(-16e6, 17e6), (-3.5e6, 1e6), (4e6, 4e6), (11e6, 1e6), (17e6, 4e6), (26e6, 1e6)]
    for number, band in enumerate(bands):
        add_band(rng, samples, rate, *band, 20, 0.004 + 0.001 * number, 0.008)
    records = sorted(rfsei.scan_samples(samples, rate), key=lambda record: record.offset_hz)
    assert [(record.offset_hz, record.bandwidth_hz) for record in records] == [
        pytest.approx(band, abs=0.5e6) for band in bands
    ]


def test_uplink_grants_beside_a_downlink_are_measured_on_their_own_timing(rng):
    starts = [0.002 + 0.00601 * number for number in range(6)]
    grants = [Placed("lte_ul", draw_where(rng, "lte_ul", 0.002, n_rb=9), -4e6, start, 18) for start in starts]
    samples = scene(rng, 15.36e6, 0.04, Placed("lte_dl", lte(rng, 0.04, n_rb=25), 3e6, 0, 18), *grants)
    records = [record for record in rfsei.scan_samples(samples, 15.36e6) if record.label == "lte_ul"]
    assert sorted(record.sample_start / 15.36e6 for record in records) == pytest.approx(starts, abs=5e-6)
    assert [record.snr_db for record in records] == pytest.approx([18] * len(starts), abs=1.5)
