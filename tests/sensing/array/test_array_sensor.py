"""From several antennas to records."""

import numpy as np
import pytest
from array_scenes import COUNT, LINE, RATE, cell, hiss, packets, received, scanned, summary, wave

from gnuradio.rfsei.classify.hybrid import Analyser
from gnuradio.rfsei.engine import Scanner
from gnuradio.rfsei.scan import scan_samples
from gnuradio.rfsei.sensing.array.antennas import Antennas
from gnuradio.rfsei.sensing.array.calibration import Calibration
from gnuradio.rfsei.sensing.array.channels import copies
from gnuradio.rfsei.sensing.array.geometry import Geometry
from gnuradio.rfsei.sensing.array.sensor import ArraySensor
from gnuradio.rfsei.sensing.settings import DetectorSettings
from gnuradio.rfsei.sensing.tuning import Tuning

BOTH = [("ble", 40)] * 3 + [("lte_dl", -20)]


def shared(rng, snr_db=20, errors=1, positions=LINE):
    lte, ble = errors * wave(-20, positions), errors * wave(40, positions)
    return received(rng, (cell(rng)[0], snr_db, lte), (packets(rng), snr_db, ble))


def driven(segments, calibration=None, chunk=COUNT):
    sensor = ArraySensor(DetectorSettings(RATE), Antennas(4, Geometry.line(LINE), calibration))
    scanner, records = Scanner(sensor, Analyser("expert")), []
    for frequency_hz, samples in segments:
        scanner.start_segment(Tuning(sensor.position, frequency_hz))
        for start in range(0, len(samples), chunk):
            records += scanner.push(samples[start : start + chunk])
        records += scanner.end_segment()
    return [record for record in records if record.state == "closed"], sensor.warnings()


def test_three_signals_on_one_frequency_are_proved_apart(rng):
    (lte, pci), (nbiot, other_pci) = cell(rng), cell(rng, "nbiot")
    records = scanned(received(rng, (lte, 20, wave(-20)), (nbiot, 20, wave(4)), (packets(rng), 20, wave(40))))
    assert summary(records) == [*BOTH, ("nbiot", 4)]
    assert {record.evidence.get("pci") for record in records} == {pci, other_pci, None}
    assert all(record.azimuth_fit > 0.99 and record.calibrated is False for record in records)


@pytest.mark.parametrize("positions", [(0, 0.5, 2, 3), (0, 0.5)])
def test_other_lines(rng, positions):
    records = scanned(shared(rng, positions=positions), positions)
    assert [(record.label, record.azimuth_deg) for record in records] == [
        (label, pytest.approx(azimuth, abs=3)) for label, azimuth in BOTH
    ]


def test_a_strong_signal_is_not_cancelled_by_steering_errors(rng):
    records = scanned(shared(rng, 50, np.exp(1j * np.radians([4, -5, -5, 4])) * [1, 1.1, 0.9, 1]))
    proved = [record for record in records if record.proof]
    assert summary(proved) == BOTH
    assert min(record.snr_db for record in proved) > 25


def test_packets_are_found_under_a_cell_that_is_25_db_stronger(rng):
    assert summary(scanned(received(rng, (cell(rng)[0], 40, wave(-20)), (packets(rng), 15, wave(40))))) == BOTH


@pytest.mark.parametrize("delay", [0, 2])
def test_a_coherent_echo_neither_cancels_nor_doubles_a_signal(rng, delay):
    lte = cell(rng)[0]
    echo = (-np.roll(lte, delay), 26, wave(10))
    records = scanned(received(rng, (lte, 30, wave(-20)), echo, (packets(rng), 25, wave(40))))
    assert summary(records) in (BOTH, [*BOTH[:3], ("lte_dl", None)])


def test_scattering_from_all_around_leaves_one_record_for_each_signal(rng):
    ble = packets(rng)
    echoes = [(np.roll(ble, path % 2), 25 - 2 * path, wave(rng.uniform(-90, 90)) * 1j**path) for path in range(6)]
    assert [record.label for record in scanned(received(rng, *echoes))] == ["ble"] * 3


def test_unknown_phases_and_gains_cost_only_the_bearings(rng):
    samples = shared(rng) * (np.exp(1j * np.array([0, 2.5, -1.2, 0.4])) * [1, 2, 0.5, 1.3]).astype(np.complex64)
    for array in (LINE, "unknown"):
        records = scanned(samples, array)
        assert summary(records) == [(label, None) for label, _ in BOTH]
        assert min(record.snr_db for record in records) > 22


def test_swapped_cables_lower_the_fit(rng):
    records = scanned(shared(rng)[:, [1, 0, 2, 3]])
    assert len(records) == 4
    assert min(record.azimuth_fit for record in records) < 0.8
    assert all(record.azimuth_deg is None for record in records)


def test_unknown_signals_under_each_other_are_each_reported(rng):
    gate = np.arange(COUNT) // 4000 % 20 == 5
    arrivals = (hiss(rng, 2e6), 20, wave(-30)), (hiss(rng, 1e5), 20, wave(0)), (hiss(rng, 1e6) * gate, 20, wave(30))
    records = sorted(scanned(received(rng, *arrivals)), key=lambda record: record.azimuth_deg)
    assert summary(records) == [("unknown", -30), ("unknown", 0), ("unknown", 30), ("unknown", 30)]
    assert [record.bandwidth_hz for record in records] == pytest.approx([2e6, 1e5, 1e6, 1e6], rel=0.4)
    assert [record.sample_count for record in records] == pytest.approx([COUNT, COUNT, 4000, 4000], rel=0.1)


def in_a_wide_band(rng, *arrivals):
    """The samples are taken to be at eight times the usual rate, so each width is eight times as great."""
    samples, antennas = received(rng, *arrivals), Antennas.described(4, LINE)
    return scan_samples(samples, 8 * RATE, None, Analyser("expert"), antennas)


def moved(samples, offset_hz):
    return samples * np.exp(2j * np.pi * offset_hz / RATE * np.arange(len(samples)))


def test_narrow_carriers_are_not_reported_again_from_the_whole_band(rng):
    first, second = (moved(hiss(rng, width_hz, 4 * COUNT), -9e4) for width_hz in (2.2e4, 1.8e4))
    records = in_a_wide_band(rng, (first, 20, wave(4)), (second, 20, wave(-32)))
    assert summary(records) == [("unknown", -32), ("unknown", 4)]


def test_a_burst_takes_no_piece_of_the_carrier_beside_it(rng):
    burst = hiss(rng, 1e6) * (abs(np.arange(COUNT) - 50_000) < 5000)
    records = in_a_wide_band(rng, (burst, 20, wave(-30)), (moved(hiss(rng, 1e5), 6.6e5), 20, wave(20)))
    assert summary(records) == [("unknown", -30), ("unknown", 20)]


def test_a_faint_wide_signal_is_one_record_and_not_many_scraps(rng):
    records = in_a_wide_band(rng, (hiss(rng, 2.7e6, 4 * COUNT), -7.8, wave(20)))
    assert summary(records) == [("unknown", 20)]
    assert records[0].bandwidth_hz == pytest.approx(8 * 2.7e6, rel=0.1)


def test_more_stations_than_antennas_each_keep_their_bearing(rng):
    azimuths = (-60, -34, -10, 12, 30, 56)
    arrivals = [(packets(rng, [0.003 + 0.006 * turn]), 20, wave(azimuth)) for turn, azimuth in enumerate(azimuths)]
    assert summary(scanned(received(rng, *arrivals))) == sorted((("ble", azimuth) for azimuth in azimuths), key=str)


@pytest.mark.parametrize("count", [1, 100, 3000, COUNT])
@pytest.mark.parametrize("level", [0, 1])
def test_noise_and_silence_give_nothing(rng, count, level):
    assert scanned(level * received(rng, (np.zeros(count), 0, wave(0))) * np.float32([1, 2, 1, 0.5])) == []


def test_a_long_stream_gives_the_same_records_however_it_is_cut(rng):
    samples = np.concatenate([shared(np.random.default_rng(1))] * 12)
    whole, _ = driven([(None, samples)], chunk=len(samples))
    assert summary(whole) == [BOTH[0]] * 36 + [BOTH[-1]]
    assert driven([(None, samples)], chunk=30011)[0] == whole


@pytest.mark.parametrize("channel", [0, 2])
def test_a_dead_channel_is_named_and_left_out(rng, channel):
    samples = shared(rng)
    samples[:, channel] = 0.5
    records, warnings = driven([(None, samples)])
    assert summary(records) == BOTH
    assert [warning.split(",")[0] for warning in warnings] == [f"channel {channel} is dead"]


@pytest.mark.parametrize("gain", [1, 0.5j])
def test_a_channel_that_copies_another_is_named_and_makes_no_signal_of_the_noise(rng, gain):
    samples = shared(rng)
    samples[:, 3] = gain * samples[:, 1]
    records, warnings = driven([(None, samples)])
    assert summary(records) == [(label, None) for label, _ in BOTH]
    assert [warning.split(",")[0] for warning in warnings] == ["channel 3 is a copy of channel 1"]


def test_a_plane_wave_with_no_noise_is_no_copy(rng):
    assert not copies(np.outer(wave(20), hiss(rng, 1e6, 4096)).astype(np.complex64))


def test_a_faint_probe_keeps_the_whole_band_for_its_sync_signals(rng):
    samples = received(rng, (moved(hiss(rng, 5e5), 1e6), -12, wave(20)))
    sensor = ArraySensor(DetectorSettings(RATE), Antennas(4, Geometry.line(LINE)), receipts=0)
    sensor.push(samples)
    sensor.end_segment()
    beams = [signal for signal in sensor.signals() if len(signal.samples) and signal.is_whole_band]
    assert [(beam.kind, beam.azimuth_deg) for beam in beams] == [("probe", pytest.approx(20, abs=4))]


def test_packets_under_a_cell_are_whole_where_excerpts_meet_and_the_cell_rests(rng):
    epoch = DetectorSettings(RATE).epoch_samples
    (lte, _), count = cell(rng), 10 * epoch
    packet = np.trim_zeros(packets(rng, [0]))
    starts = [*range(epoch // 2, count, epoch), *range(epoch - len(packet) // 2, count - epoch, 2 * epoch)]
    ble = np.zeros(count, complex)
    for start in starts:
        ble[start : start + len(packet)] = packet
    samples = received(rng, (np.resize(lte, count), 20, wave(-20)), (ble, 20, wave(40)))
    analyser, checks = Analyser("expert"), []

    class Counting:
        def analyse(self, signal):
            analysis = analyser.analyse(signal)
            checks.extend(finding for finding in analysis.verdict.findings if finding.label == "lte_dl")
            return analysis

    records = scan_samples(samples, RATE, None, Counting(), Antennas.described(4, LINE))
    assert summary(records) == [BOTH[0]] * len(starts) + [BOTH[-1]]
    assert next(record for record in records if record.label == "lte_dl").sample_count == pytest.approx(count, rel=0.01)
    assert len(checks) <= 4


@pytest.mark.filterwarnings("error")
def test_one_live_channel_is_scanned_alone(rng):
    records, warnings = driven([(None, received(rng, (cell(rng)[0], 20, wave(0))) * np.float32([0, 0, 1, 0]))])
    assert (summary(records), len(warnings)) == ([("lte_dl", None)], 3)


def test_a_bearing_is_worked_out_at_the_signals_own_frequency(rng):
    above = moved(packets(rng), 1e6)
    records, _ = driven([(50e6, received(rng, (above, 20, wave(60, np.array(LINE) * 51 / 50))))])
    assert [record.azimuth_deg for record in records] == pytest.approx([60] * 3, abs=0.4)


def test_an_unplugged_antenna_is_named(rng):
    _, warnings = driven([(None, shared(rng, errors=np.array([1, 0, 1, 1])))])
    assert any(warning.startswith("channel 1 receives almost none") for warning in warnings)


def test_a_retune_voids_the_calibration_for_good(rng):
    gains = np.exp(1j * np.array([0, 2.5, -1.2, 0.4])) * [1, 1.5, 0.7, 1]
    samples = received(rng, (cell(rng)[0], 20, wave(-20))) * gains.astype(np.complex64)
    records, warnings = driven([(8e8, samples), (9e8, samples), (8e8, samples)], Calibration.of(gains, 8e8))
    assert [record.azimuth_deg for record in records] == [pytest.approx(-20, abs=0.3), None, None]
    assert [record.calibrated for record in records] == [True, None, None]
    assert len(warnings) == 1
    assert "900 MHz" in warnings[0]
