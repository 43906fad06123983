"""The gauges and the channel's filter, on signals that are made here and not by the fleet's simulator."""

import numpy as np
import pytest

from gnuradio.rfsei.dsp.levels import mean_power
from gnuradio.rfsei.emitters import gauges
from gnuradio.rfsei.emitters.channel import Channel
from gnuradio.rfsei.emitters.features import rough_carrier
from gnuradio.rfsei.simulate.channel import noise

COUNT = 20_000


def keyed(rng, levels, per_symbol=10):
    return rng.choice(levels, COUNT // per_symbol).repeat(per_symbol)


def read(samples):
    burst = samples[None].astype(np.complex64)
    carrier = rough_carrier(burst)
    return carrier[0], gauges.readings(burst, carrier)[0]


@pytest.mark.parametrize("levels", [(-1, 1), (-1, 1, 1), (-1, -1 / 3, 1 / 3, 1)])
@pytest.mark.parametrize("noise_power", [1e-5, 2e-4])
def test_tones_and_phase_noise_whatever_the_payload_and_the_added_noise(rng, levels, noise_power):
    phase = np.cumsum(0.7 + 0.3 * keyed(rng, levels)) + 0.015 * rng.standard_normal(COUNT)
    carrier, readings = read(1e-3 * (np.exp(1j * phase) + noise(rng, COUNT, noise_power)))
    assert carrier + readings[0] == pytest.approx(0.7, abs=5e-4)
    assert readings[2] == pytest.approx(0.6, rel=2e-3)
    assert np.sqrt(np.exp(readings[gauges.PHASE_NOISE]) / 2) == pytest.approx(0.015, rel=0.05)


@pytest.mark.parametrize("ramp", [5, 8])
def test_the_slope_of_straight_edges(rng, ramp):
    amplitude = np.convolve(keyed(rng, (0, 1), 20), np.ones(ramp) / ramp, "same")
    _, readings = read(amplitude * np.exp(0.2j * np.arange(COUNT)) + noise(rng, COUNT, 1e-5))
    assert np.exp(readings[sum(gauges.GROUPS[:2])]) == pytest.approx(1 / ramp, rel=0.02)


@pytest.mark.filterwarnings("error")
@pytest.mark.parametrize("level", [0, 1])
def test_the_shortest_and_emptiest_bursts_give_finite_readings(level):
    assert np.isfinite(read(np.full(32, level))[1]).all()


def test_skirts_are_kept_unless_a_neighbour_is_there_or_the_model_never_saw_them(rng):
    alone = (keyed(rng, (0, 1), 16) + noise(rng, COUNT, 1e-5)).astype(np.complex64)
    tone = np.exp(0.6j * np.pi * np.arange(COUNT)).astype(np.complex64)
    channel, band_hz = Channel(1000, keeps_skirts=True), (-60, 60)
    np.testing.assert_array_equal(channel.cut(alone, 1000, None, band_hz), alone)
    crowded = channel.cut(alone + 0.2 * tone, 1000, None, band_hz)
    assert abs(np.mean(crowded * tone.conj())) < 0.002
    assert mean_power(Channel(1000).cut(alone, 1000, None, band_hz) - crowded) < 1e-4
