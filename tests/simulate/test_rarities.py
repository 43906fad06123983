import numpy as np

from gnuradio.rfsei.simulate.rarities import NARROW_RB, draw_for_training
from gnuradio.rfsei.standards.ble.headers import DATA_PDU


def test_training_draws_many_narrow_grants(rng):
    widths_hz = np.array([draw_for_training(rng, "lte_ul", 1e-3).bandwidth_hz for _ in range(150)])
    assert 0.25 < np.mean(widths_hz <= NARROW_RB * 180e3) < 0.5  # under a tenth of the standard's own draws


def test_training_draws_connection_packets(rng):
    pdus = [draw_for_training(rng, "ble", 1e-3).evidence["pdu"] for _ in range(100)]
    assert 10 < pdus.count(DATA_PDU) < 35
