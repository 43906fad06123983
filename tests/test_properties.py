"""What must hold for any input."""

from dataclasses import replace

import numpy as np
import pytest
from gnuradio import rfsei
from hypothesis import given, settings
from hypothesis import strategies as st

from gnuradio.rfsei.engine import Scanner
from gnuradio.rfsei.sensing.sensor import Sensor
from gnuradio.rfsei.sensing.settings import DetectorSettings
from gnuradio.rfsei.simulate.demo import Placed, draw_where, render
from gnuradio.rfsei.standards import PACKAGES, standard
from gnuradio.rfsei.standards.base import Excerpt

RATE = 2.4e6
# Each type's component, the value of full scale, and that of zero.
TYPES = {
    "cf64_le": ("<f8", 1, 0),
    "cf32_be": (">f4", 1, 0),
    "ci32_le": ("<i4", 2**31, 0),
    "ci16_be": (">i2", 2**15, 0),
    "cu16_le": ("<u2", 2**15, 2**15),
    "ci8": ("i1", 2**7, 0),
    "cu8": ("u1", 2**7, 2**7),
}


@pytest.fixture(scope="module")
def band():
    """Long enough for routine excerpts, which are analysed in the background."""
    rng = np.random.default_rng(0)
    packets = [Placed("ble", draw_where(rng, "ble", 0.001, phy="1m", channel=37), 5e5, n / 9, 20) for n in range(1, 9)]
    samples = render(rng, [Placed("nbiot", draw_where(rng, "nbiot", 1.2), -6e5, 0, 20), *packets], RATE, 1.2)
    samples += (samples.std() * np.exp(-2.5j * np.arange(len(samples)))).astype(np.complex64)
    samples = samples * np.float32(0.9 / np.abs(samples.view(np.float32)).max())
    records = rfsei.scan_samples(samples, RATE)
    assert {record.label for record in records} == {"nbiot", "ble", "unknown"}
    assert not [record for record in records if 9e4 < abs(record.offset_hz + 6e5) < 1.2e5]  # the sidelobes of the cell
    return samples, records


def assert_same_signals(records, expected, gain_db=0.0):
    assert len(records) == len(expected)
    for found, wanted in zip(records, expected, strict=True):
        assert (found.label, found.proof, found.evidence) == (wanted.label, wanted.proof, wanted.evidence)
        assert found.sample_start == pytest.approx(wanted.sample_start, abs=5)
        assert found.offset_hz == pytest.approx(wanted.offset_hz, abs=0.02 * wanted.bandwidth_hz)
        assert found.power_dbfs == pytest.approx(wanted.power_dbfs + gain_db, abs=0.5)


@settings(max_examples=4)
@given(st.lists(st.integers(0, 2_880_000), min_size=1, max_size=40))
def test_any_chunking_gives_the_same_records(band, cuts):
    samples, expected = band
    scanner = Scanner(Sensor(DetectorSettings(RATE)))
    records = [record for chunk in np.split(samples, sorted(cuts)) for record in scanner.push(chunk)]
    assert [record for record in [*records, *scanner.end_segment()] if record.state == "closed"] == expected


@settings(max_examples=4)
@given(st.floats(-200, 200).filter(lambda gain_db: abs(gain_db) > 1))
def test_any_gain_gives_the_same_signals(band, gain_db):
    samples, expected = band
    assert_same_signals(rfsei.scan_samples(samples * np.float32(10 ** (gain_db / 20)), RATE), expected, gain_db)


@pytest.mark.parametrize("name", TYPES)
def test_any_sample_type_gives_the_same_signals(band, name, tmp_path):
    (samples, expected), (component, scale, zero) = band, TYPES[name]
    values = samples.view(np.float32).astype(float) * scale + zero
    (values if scale == 1 else values.round()).astype(component).tofile(tmp_path / "band.bin")
    records = rfsei.Scan(rfsei.open_recording(tmp_path / "band.bin", rate=RATE, sample_format=name)).records()
    assert_same_signals([replace(record, recording=None) for record in records], expected)


@pytest.mark.parametrize("label", PACKAGES)
@settings(max_examples=6)
@given(seed=st.integers(0, 2**32))
def test_whatever_a_verifier_reads_from_its_transmitter_is_what_was_sent(label, seed):
    """Not every draw can be proved: a packet may need its link, and an uplink more pilots."""
    rng, proved = np.random.default_rng(seed), 0
    for _ in range(12):
        sent = standard(label).draw(rng, 0.03)
        samples = np.pad(sent.samples, round(1e-4 * sent.sample_rate)).astype(np.complex64)
        samples += 0.03 * rng.standard_normal(2 * len(samples), np.float32).view(np.complex64)
        for found in standard(label).verify(Excerpt(samples, sent.sample_rate, sent.bandwidth_hz)).findings:
            shared = found.evidence.keys() & sent.evidence.keys()
            assert shared
            assert {key: found.evidence[key] for key in shared} == {key: sent.evidence[key] for key in shared}
            proved += 1
        if proved:
            break
    assert proved
