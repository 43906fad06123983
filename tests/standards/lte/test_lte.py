from dataclasses import replace
from itertools import product

import numpy as np
import pytest
from cells import assert_proves_the_truth, band, delayed
from excerpts import received

from gnuradio.rfsei.dsp.levels import mean_power
from gnuradio.rfsei.simulate.channel import fade
from gnuradio.rfsei.standards.base import Excerpt, Stage
from gnuradio.rfsei.standards.lte import STANDARD
from gnuradio.rfsei.standards.lte.cell import Cell
from gnuradio.rfsei.standards.lte.sequences import pss, sss
from gnuradio.rfsei.standards.lte.transmitter import Downlink, transmit


def evidence_of(excerpt):
    return [finding.evidence for finding in STANDARD.verify(excerpt).findings]


def test_real_cells_are_proved_and_nothing_else_is(captures):
    assert assert_proves_the_truth(STANDARD, captures, tolerance_hz=150) >= 13


def test_the_pss_follows_the_specifications_two_formulas():
    n = np.arange(62)
    exponents = np.where(n <= 30, n * (n + 1), (n + 1) * (n + 2))
    np.testing.assert_allclose(pss(), np.exp(-1j * np.pi * np.outer([25, 29, 34], exponents) / 63), atol=1e-5)


@pytest.mark.parametrize(
    ("group", "m0", "m1"), [(0, 0, 1), (29, 29, 30), (30, 0, 2), (59, 0, 3), (87, 0, 4), (140, 0, 6), (167, 2, 9)]
)
def test_the_sss_has_the_shifts_of_the_specifications_table(group, m0, m1):
    # On the even subcarriers the groups differ only by the shift, and groups 0 to 29 have shifts 0 to 30.
    by_shift = np.vstack([sss(0)[:30, 0, 0::2], sss(0)[29, 1, 0::2]])
    np.testing.assert_array_equal(sss(0)[group, :, 0::2], by_shift[[m0, m1]])


@pytest.mark.parametrize(("duplex", "extended", "ports"), list(product(["fdd", "tdd"], [False, True], [1, 2, 4])))
def test_every_frame_structure_is_read_below_the_noise(rng, duplex, extended, ports):
    waveform = transmit(rng, Downlink(Cell(167 + 80 * ports, duplex, extended), 6, ports, first_subframe=10217), 0.04)
    (finding,) = STANDARD.verify(received(rng, waveform, -4, rate=2.4e6, offset_hz=-412_345)).findings
    prefix = "extended" if extended else "normal"
    read = {"pci": 167 + 80 * ports, "n_rb": 6, "ports": ports, "duplex": duplex, "sfn": 1022, "cyclic_prefix": prefix}
    assert (finding.label, finding.proof, finding.identity, finding.evidence) == ("lte_dl", "crc", read["pci"], read)
    assert finding.offset_hz == pytest.approx(-412_345, abs=150)


@pytest.mark.parametrize("n_rb", [6, 15, 25, 50, 75, 100])
def test_every_bandwidth_is_found_far_from_the_detectors_centre(rng, n_rb):
    waveform = transmit(rng, Downlink(Cell(n_rb), n_rb, first_subframe=47), 0.01)
    excerpt = received(rng, waveform, 10, rate=25e6, offset_hz=3.1e6)
    (finding,) = STANDARD.verify(excerpt).findings
    assert finding.evidence == waveform.evidence
    assert finding.bandwidth_hz == n_rb * 180e3
    assert finding.offset_hz == pytest.approx(3.1e6, abs=100)


def test_power_and_snr_are_those_of_a_loaded_cell(rng):
    waveform = transmit(rng, Downlink(Cell(9), 15), 0.04)
    sync_gain = mean_power(np.fft.fft(waveform.samples[1664:1920])[1:32]) / 256 * 180 / 256
    (finding,) = STANDARD.verify(received(rng, waveform, 10)).findings
    assert finding.power == pytest.approx(sync_gain / (1 + 3.84 / 2.7 / 10), rel=0.1)
    assert finding.snr_db == pytest.approx(10 + 10 * np.log10(sync_gain), abs=1)


@pytest.mark.parametrize("seed", range(8))
def test_drawn_cells_read_back_without_noise_and_without_ghosts(seed):
    waveform = STANDARD.draw(np.random.default_rng(seed), 0.02)
    assert len(waveform.samples) == round(0.02 * waveform.sample_rate)
    assert evidence_of(Excerpt(waveform.samples, waveform.sample_rate, waveform.bandwidth_hz)) == [waveform.evidence]


@pytest.mark.parametrize(("pci", "delay_s"), [(101, 0.0), (106, 0.0), (106, 1.234e-3)])
def test_a_cell_12_db_below_another_is_proved(rng, pci, delay_s):
    strong = transmit(rng, Downlink(Cell(100), ports=2, load=0.05 if delay_s else 0.5), 0.04)
    weak = delayed(transmit(rng, Downlink(Cell(pci), ports=2, load=0.05 if delay_s else 0.5), 0.04), delay_s)
    excerpt = band(rng, 1.92e6, [(strong, 20e3, 0), (weak, 20.05e3, -12)])
    assert evidence_of(excerpt) == [strong.evidence, weak.evidence]


def test_an_echo_is_not_a_second_cell(rng):
    cell = transmit(rng, Downlink(Cell(33), load=0.1), 0.04)
    assert evidence_of(band(rng, 1.92e6, [(cell, 0, 0), (delayed(cell, 30e-6), 0, -6)])) == [cell.evidence]


def test_carriers_side_by_side_are_all_proved(rng):
    placed = [
        (transmit(rng, Downlink(Cell(pci), n_rb, 2, load), 0.02), offset_hz, level_db)
        for pci, n_rb, load, offset_hz, level_db in [(7, 25, 0, -2e6, 0), (7, 6, 1, 1.2e6, -25), (8, 15, 1, 3.4e6, -5)]
    ]
    findings = sorted(STANDARD.verify(band(rng, 10e6, placed, -20)).findings, key=lambda finding: finding.offset_hz)
    assert [finding.evidence for finding in findings] == [waveform.evidence for waveform, _, _ in placed]


@pytest.mark.parametrize("ppm", [-80, 25])
def test_a_drifting_clock_and_fast_fading_are_followed(rng, ppm):
    waveform = transmit(rng, Downlink(Cell(451), ports=2, first_subframe=3), 0.1)
    faded = replace(waveform, samples=fade(rng, waveform.samples, 1.92e6, 1e-6, doppler_hz=100))
    excerpt = received(rng, faded, 0, offset_hz=95e3)
    assert evidence_of(replace(excerpt, sample_rate=1.92e6 * (1 + ppm * 1e-6))) == [waveform.evidence]


def test_a_looped_frame_is_combined_with_itself(rng):
    frame = transmit(rng, Downlink(Cell(5), first_subframe=70), 0.01)
    looped = replace(frame, samples=np.tile(frame.samples, 8))
    assert evidence_of(received(rng, looped, -8)) == [frame.evidence]


def test_one_subframe_is_enough(rng):
    waveform = transmit(rng, Downlink(Cell(300)), 0.001)
    assert evidence_of(received(rng, waveform, 10)) == [waveform.evidence]


def test_a_failure_says_how_far_it_got(rng):
    without_pbch = transmit(rng, Downlink(Cell(1), first_subframe=2), 0.007)
    assert STANDARD.verify(received(rng, without_pbch, 10)).stage == Stage.CUT_SHORT
    blanked = transmit(rng, Downlink(Cell(1)), 0.01)
    blanked.samples[960:1510] = 0
    verdict = STANDARD.verify(received(rng, blanked, 10))
    assert (verdict.findings, verdict.stage) == ([], Stage.BAD_CRC)
