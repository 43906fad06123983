import numpy as np
import pytest
from scipy.stats import binom

from gnuradio.rfsei.dsp.levels import mean_power
from gnuradio.rfsei.native import kernels
from gnuradio.rfsei.simulate.channel import noise
from gnuradio.rfsei.standards.cellular.broadcast import Broadcast, Message, rate_matching
from gnuradio.rfsei.standards.cellular.diversity import precode
from gnuradio.rfsei.standards.cellular.ofdm import modulate
from gnuradio.rfsei.standards.cellular.receiver import Layout, Receiver
from gnuradio.rfsei.standards.cellular.timing import Timing
from gnuradio.rfsei.standards.coding.qam import random_qam
from gnuradio.rfsei.standards.lte.cell import CENTRE, NORMAL, Cell

PBCH = Broadcast(24, counter=range(6, 14), blocks=4, block_bits=480, false_chance=1e-10)
# TS 36.212 table 5.1.4-2
PERMUTATION = "1 17 9 25 5 21 13 29 3 19 11 27 7 23 15 31 0 16 8 24 4 20 12 28 2 18 10 26 6 22 14 30"


def test_rate_matching_reads_the_specifications_columns_from_each_stream_in_turn():
    columns = [int(column) for column in PERMUTATION.split()]
    expected = [3 * column + stream for stream in (0, 1, 2, 0) for column in columns]
    assert rate_matching(32, 128).tolist() == expected
    assert (rate_matching(40, 5) // 3).tolist() == [9, 25, 17, 1, 33]


@pytest.mark.parametrize("number", [0, 30, 127, 510, 1022])
def test_blocks_too_weak_alone_combine_across_a_change_of_the_counter(rng, number):
    sent = PBCH.blocks_from(Message(rng.integers(2, size=24, dtype=np.uint8), number), 8, 17, 2)
    symbols = sent + noise(rng, sent.size, 17).reshape(sent.shape)
    assert [PBCH.decode(block[None], 17, 2) for block in symbols] == [None] * 8
    assert PBCH.decode(symbols, 17, 2).number == number
    assert PBCH.decode(symbols, 17, 1) is None
    assert PBCH.decode(symbols, 18, 2) is None


@pytest.mark.parametrize("seed", range(5))
def test_a_faded_first_block_keeps_its_number(seed):
    rng = np.random.default_rng(seed)
    sent = PBCH.blocks_from(Message(rng.integers(2, size=24, dtype=np.uint8), 41), 2, 17, 1)
    assert PBCH.decode(np.stack([noise(rng, 240, 1e-4), sent[1] + noise(rng, 240)]), 17, 1).number == 41


def test_a_crc_that_passes_without_agreement_is_refused(rng):
    symbols = PBCH.encode(rng.integers(2, size=24, dtype=np.uint8), 3, 1)[:1].copy()
    assert PBCH.decode(symbols, 3, 1) is not None
    # What is left decodes without error, but any scrambling would give a codeword for a few as good.
    symbols[:, 28:] = 0
    assert PBCH.decode(symbols, 3, 1) is None
    assert PBCH.decode(0 * symbols, 3, 1) is None


@pytest.mark.parametrize("right", [120, 150, 180])
def test_the_chance_of_agreeing_bounds_the_binomial_closely(right):
    exact = binom.sf(right - 1, 200, 0.5)
    assert exact <= kernels.chance_of_agreeing(np.ones(200), 2 * right - 200) <= 100 * exact


def test_four_ports_send_the_specifications_matrix():
    a, b, c, d = symbols = np.array([1 + 2j, 3 + 4j, 5 + 6j, 7 + 8j])
    expected = [[a, b, 0, 0], [0, 0, c, d], [-b.conj(), a.conj(), 0, 0], [0, 0, -d.conj(), c.conj()]]
    np.testing.assert_allclose(precode(symbols, 4) * np.sqrt(2), expected, rtol=1e-6)


@pytest.mark.parametrize("ports", [1, 2, 4])
def test_the_receiver_undoes_precoding_and_a_rotation_and_then_cancels_the_cell(rng, ports):
    cell, subframes, gains = Cell(77), np.array([0, 4, 5]), np.exp(2j * np.pi * rng.random(ports))
    symbols, rotation = random_qam(rng, 4, (1, 240)), 1j ** rng.integers(4, size=(1, 240))
    grid = np.zeros((6, 14, 72), np.complex64)
    grid[0][cell.pbch_elements] = gains @ precode(symbols, ports)[:, 0] * rotation[0]
    for port, gain in enumerate(gains):
        cell.pilots(port).place(grid, gain * cell.pilots(port).sent(np.arange(6)))
    grid[1:4] = 0
    carrier = modulate(NORMAL, grid.reshape(-1, 72), CENTRE)

    layout = Layout(CENTRE, [cell.pilots(port) for port in range(4)], cell.pbch_elements, (-0.01, 0.0, 0.01))
    timing = Timing(NORMAL, 0.0, 0.0)
    receiver = Receiver(carrier, layout, timing, subframes)
    np.testing.assert_allclose(np.angle(receiver.equalise(ports, rotation) / symbols), 0, atol=0.01)
    receiver.cancel(symbols, ports, rotation)
    assert mean_power(timing.read(carrier, subframes, np.arange(14), CENTRE)) < 1e-4
