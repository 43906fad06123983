import numpy as np
import pytest

from gnuradio.rfsei.errors import SettingError
from gnuradio.rfsei.survey.bands import WIFI_20_MHZ_CENTRES_HZ, band_and_channel, ble_channel, wifi_channel
from gnuradio.rfsei.survey.plan import merge_ranges, plan_sweep

ANYWHERE = (0.0, 7e9)


def tunings(low_hz, high_hz, rate, sweep):
    return np.array([step.tuned_hz for step in plan_sweep([(low_hz, high_hz)], 0.8 * rate, ANYWHERE, sweep)])


@pytest.mark.parametrize(("rate", "sync_hz"), [(2.4e6, 0.95e6), (10e6, 3.6e6), (20e6, 7.2e6), (56e6, 7.2e6)])
@pytest.mark.parametrize("sweep", range(4))
def test_every_sync_signal_is_whole_in_some_step(rate, sync_hz, sweep):
    tuned = tunings(700e6, 1000e6, rate, sweep)
    centres = np.linspace(700e6 + sync_hz / 2, 1000e6 - sync_hz / 2, 3001)
    assert np.abs(centres[:, None] - tuned).min(1).max() + sync_hz / 2 <= 0.4 * rate + 1e3


@pytest.mark.parametrize("rate", [20e6, 30.72e6, 56e6])
def test_every_wifi_channel_is_whole_in_some_step(rate):
    channels = np.array([centre for centre in WIFI_20_MHZ_CENTRES_HZ if centre < 6e9])
    for sweep in range(4):
        nearest = np.abs(channels[:, None] - tunings(700e6, 6e9, rate, sweep)).min(1)
        assert nearest.max() <= max(0.4 * rate - 8.9e6, 0.5e6)


def test_even_a_single_step_moves_between_sweeps():
    assert len({tunings(433e6, 435e6, 20e6, sweep).item() for sweep in range(8)}) == 4


def test_a_range_beyond_the_radio_is_refused():
    with pytest.raises(SettingError, match="tunes from 24 to 1766 MHz"):
        plan_sweep([(700e6, 6e9)], 2e6, (24e6, 1766e6), 0)


def test_ranges_that_overlap_are_swept_once():
    assert merge_ranges([(5, 9), (1, 3), (2, 4), (6, 7)]) == [(1, 4), (5, 9)]


@pytest.mark.parametrize(
    ("label", "centre_mhz", "width_mhz", "duplex", "expected"),
    [
        ("lte_dl", 806, 9, "fdd", "B20"),
        ("lte_dl", 796, 9, "fdd", "B20 / B28"),
        ("lte_dl", 796, 9, "tdd", "B44"),
        ("lte_dl", 2585, 18, "tdd", "B38 / B41"),
        ("lte_ul", 857, 4.5, None, "B20"),
        ("nbiot", 791.03, 0.18, None, "B20 / B28"),  # a tuner's error puts it over the edge
        ("nr_dl", 3900, 98, None, "n77"),
        ("nr_dl", 27000, 95, None, "n257 / n258"),
        ("lte_dl", 1090, 9, "fdd", ""),
    ],
)
def test_bands(label, centre_mhz, width_mhz, duplex, expected):
    edges = (centre_mhz - width_mhz / 2) * 1e6, (centre_mhz + width_mhz / 2) * 1e6
    assert band_and_channel(label, *edges, duplex) == (expected, None)


def test_channels():
    numbers = {2412.2: 1, 2472: 13, 2484: 14, 4920: 184, 5180: 36, 5210: 42, 5825: 165, 5935: 2, 5955: 1, 7115: 233}
    assert {mhz: wifi_channel(mhz * 1e6)[1] for mhz in numbers} == numbers
    assert wifi_channel(2414.5e6) is None
    assert [ble_channel(mhz * 1e6) for mhz in (2401.8, 2404, 2426, 2428, 2480, 2403, 2482)] == [
        37,
        0,
        38,
        11,
        39,
        None,
        None,
    ]
