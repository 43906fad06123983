"""The fleet has the hardware that docs/fleet.md states, measured here from its samples."""

import numpy as np
import pytest
import sigmf

from gnuradio.rfsei.simulate.fleet import Fleet
from gnuradio.rfsei.simulate.fleet_hardware import Radio


def frequencies_hz(burst):
    return np.angle(burst[1:] * burst[:-1].conj())[500:-50] * 250e3 / (2 * np.pi)


@pytest.mark.parametrize(("modulation", "nominal_hz"), [("2fsk", 20.5e3), ("gfsk", 20.5e3), ("msk", 31250 / 4)])
def test_the_tones_show_the_deviation_and_the_crystal(rng, modulation, nominal_hz):
    found = frequencies_hz(Radio("a", 10.0, 1.05, 1.0, 1.0).transmit(rng, modulation, 20_000))
    low, high = np.median(found[found < 4164]), np.median(found[found > 4164])
    assert (high - low) / 2 == pytest.approx(1.05 * nominal_hz, rel=0.03)
    assert (high + low) / 2 == pytest.approx(4164, abs=500)


def test_the_spreads_are_as_stated(rng):
    radios = [Radio.draw(number, 0) for number in range(400)]
    assert np.std([radio.crystal_ppm for radio in radios]) == pytest.approx(5, rel=0.1)
    assert np.std([radio.deviation for radio in radios]) == pytest.approx(0.03, rel=0.1)
    bursts = [radios[0].transmit(rng, "ook", 4096)[200:] for _ in range(100)]
    carriers_hz = [np.angle(np.vdot(burst[:-16], burst[16:])) / 16 * 250e3 / (2 * np.pi) for burst in bursts]
    assert np.std(carriers_hz) / 416.4 == pytest.approx(0.3, rel=0.25)


def test_the_sigmf_library_reads_bursts_where_they_are_marked(tmp_path):
    paths = Fleet(radios=3, receivers=2, bursts=2, frames=4).write(tmp_path)
    assert len(paths) == 4
    recording = sigmf.fromfile(paths[0])
    recording.validate()
    samples, marks = recording.read_samples(), recording.get_annotations()
    assert sorted(mark["core:label"] for mark in marks) == ["radio_00", "radio_01", "radio_02"]
    for start in (mark["core:sample_start"] for mark in marks):
        assert np.mean(abs(samples[start : start + 512]) ** 2) > 100 * np.mean(abs(samples[start - 512 : start]) ** 2)
