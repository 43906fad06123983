"""Failures that users of similar tools have reported, where no other test holds us to them."""

import os
import sys
import time

import numpy as np
import pytest
from flowgraphs import RATE, ROOT, command, packets
from gnuradio import rfsei
from scenes import white

from gnuradio.rfsei.dsp.levels import unit_power
from gnuradio.rfsei.dsp.resample import resample
from gnuradio.rfsei.engine import Scanner
from gnuradio.rfsei.native import load_extension
from gnuradio.rfsei.sensing.sensor import Sensor
from gnuradio.rfsei.sensing.settings import FALSE_ALARM_RATES, FFT_SIZES, RATES, DetectorSettings
from gnuradio.rfsei.simulate.demo import NOISE_POWER, Placed, draw_where, render
from gnuradio.rfsei.simulate.reception import receive
from gnuradio.rfsei.simulate.unknowns import KINDS, draw_unknown
from gnuradio.rfsei.standards import PACKAGES, standard
from gnuradio.rfsei.standards.base import Excerpt


def test_a_pybind11_that_is_not_gnu_radios_is_refused_when_configuring(tmp_path):
    (info := tmp_path / "gnuradio-config-info").write_text("#!/bin/sh\necho 1.8.1\n")
    info.chmod(0o755)
    result = command("cmake", f"-DGR_CONFIG_INFO={info}", "-P", ROOT / "cmake/MatchPybind.cmake")
    assert (result.returncode, "Install pybind11 1.8." in " ".join(result.stderr.split())) == (1, True)


def test_a_failed_native_import_gives_its_cause_and_remedy():
    with pytest.raises(ImportError, match=r"No module named .*_absent.* rebuild with .*--pybind"):
        load_extension("absent")


@pytest.mark.parametrize("rate", RATES)
@pytest.mark.parametrize("fft_size", [FFT_SIZES[0], FFT_SIZES[-1]])
@pytest.mark.parametrize("false_alarm_rate", FALSE_ALARM_RATES)
def test_the_detector_works_at_every_corner_of_its_settings(rate, fft_size, false_alarm_rate, rng):
    samples = white(rng, 4 * fft_size + 50_000)
    samples += 10 * np.exp(0.5j * np.pi * np.arange(len(samples)))
    scanner = Scanner(
        Sensor(DetectorSettings(rate, fft_size, false_alarm_rate)), rfsei.Analyser("expert", labels=["ble"])
    )
    records = [*scanner.push(samples), *scanner.end_segment()]
    assert any(record.offset_hz == pytest.approx(rate / 4, rel=0.04, abs=0.1) for record in records)


def test_every_sample_type_gives_the_same_label_and_power(tmp_path, rng):
    values, found = 4 * packets(rng, [0.005], 0.01).view(np.float32), []
    stored = {
        "cf32_le": values,
        "ci16_le": np.rint(values * 32768).astype("<i2"),
        "ci8": np.rint(values * 128).astype("i1"),
        "cu8": np.rint(values * 128 + 128).astype("u1"),
    }
    for name, numbers in stored.items():
        numbers.tofile(path := tmp_path / f"{name}.bin")
        (record,) = rfsei.Scan(rfsei.open_recording(path, rate=RATE, sample_format=name)).records()
        found.append((record.label, record.power_dbfs))
    assert found == [("ble", pytest.approx(found[0][1], abs=0.5))] * 4


@pytest.mark.parametrize("gain_db", [-60, -30, 0, 60])
def test_labels_hold_at_any_level(gain_db, rng):
    samples = packets(rng, [0.005], 0.01) * np.float32(10 ** (gain_db / 20))
    assert [(record.label, record.proof) for record in rfsei.scan_samples(samples, RATE)] == [("ble", "crc")]


def test_a_dc_spike_is_no_signal_and_a_packet_beside_it_is_proved(rng):
    packet = Placed("ble", draw_where(rng, "ble", 0.001, phy="1m"), 2e6, 0.02, 20)
    samples = render(rng, [packet], 20e6, 0.04) + np.float32((1e3 * NOISE_POWER) ** 0.5)
    assert [(record.label, record.proof) for record in rfsei.scan_samples(samples, 20e6)] == [("ble", "crc")]


def test_a_cell_that_fills_the_band_is_proved_off_centre_with_a_tuner_20_ppm_out(rng):
    cell, rate, tuned_hz, error = draw_where(rng, "lte_dl", 0.04, n_rb=25), 5e6, 1.84e9, 20e-6
    samples = render(rng, [Placed("lte_dl", cell, 1e5 - tuned_hz * error, 0, 15)], rate, 0.04)
    (record,) = rfsei.scan_samples(resample(samples, rate, rate * (1 + error)), rate, tuned_hz)
    assert (record.proof, record.evidence["pci"]) == ("crc", cell.evidence["pci"])


def test_noise_and_other_signals_prove_nothing(rng):
    """benchmarks/standards/false_proofs.py does this at length."""
    attempts = 0
    for kind in [*KINDS] * 8:
        reception = receive(rng, draw_unknown(rng, 0.012, kind), True)
        excerpt = Excerpt(unit_power(reception.samples[:60_000]), reception.sample_rate, reception.bandwidth_hz)
        verdicts = [standard(label).verify(excerpt) for label in PACKAGES if standard(label).applies(excerpt)]
        assert [finding for verdict in verdicts for finding in verdict.findings] == [], kind
        attempts += len(verdicts)
    assert attempts > 100


def test_the_first_example_needs_no_network_and_is_quiet_on_one_core():
    script = f"""
import os, runpy, sys
os.sched_setaffinity(0, {{{min(os.sched_getaffinity(0))}}})
sys.addaudithook(lambda event, _: event.startswith("socket.") and print(event, file=sys.stderr))
runpy.run_path({str(ROOT / "examples/scan.py")!r}, run_name="__main__")
"""
    result = command(sys.executable, "-c", script)
    assert (result.returncode, result.stderr, result.stdout.count('"proof": "crc"')) == (0, "", 8)


def test_a_model_that_is_loaded_but_idle_uses_no_processor(rng):
    analyser = rfsei.Analyser()
    assert rfsei.scan_samples(packets(rng, [0.005], 0.01), RATE, analyser=analyser)[0].guess
    before = time.process_time()
    time.sleep(0.5)
    assert time.process_time() - before < 0.02 * 0.5
