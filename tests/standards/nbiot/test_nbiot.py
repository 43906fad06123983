from dataclasses import replace
from itertools import product

import numpy as np
import pytest
from cells import assert_proves_the_truth, band, delayed
from excerpts import received

from gnuradio.rfsei.dsp.resample import resample, shift
from gnuradio.rfsei.simulate.channel import fade, noise
from gnuradio.rfsei.standards import lte
from gnuradio.rfsei.standards.base import Excerpt, Stage
from gnuradio.rfsei.standards.nbiot import STANDARD
from gnuradio.rfsei.standards.nbiot.mib import MODES
from gnuradio.rfsei.standards.nbiot.sequences import nsss
from gnuradio.rfsei.standards.nbiot.transmitter import Downlink, transmit


def evidence_of(excerpt):
    return [finding.evidence for finding in STANDARD.verify(excerpt).findings]


def test_real_cells_are_proved_and_nothing_else_is(captures):
    assert assert_proves_the_truth(STANDARD, captures, tolerance_hz=200) >= 4


@pytest.mark.parametrize(("q", "quarters"), [(1, [1, 1, 1, 1]), (2, [1, -1, 1, -1]), (3, [1, -1, -1, 1])])
def test_the_nsss_has_the_signs_of_the_specifications_table(q, quarters):
    first_32 = [1 if sign == "+" else -1 for sign in "+--+-++--++-+--+-++-+--++--+-++-"]
    signs = (nsss(126 * q, np.array(0)) / nsss(0, np.array(0))).ravel()
    np.testing.assert_allclose(signs, np.resize(np.outer(quarters, first_32), 132), atol=1e-5)


@pytest.mark.parametrize(("mode", "ports", "rotated"), list(product(MODES, [1, 2], [False, True])))
def test_every_mode_is_read_below_the_noise(rng, mode, ports, rotated):
    waveform = transmit(rng, Downlink(251 * ports, ports, mode, rotated, first_subframe=6373), 0.06)
    (finding,) = STANDARD.verify(received(rng, waveform, -2, rate=1e6, offset_hz=-212_345)).findings
    read = {"pci": 251 * ports, "ports": ports, "sfn": 638, "operation_mode": mode}
    assert (finding.label, finding.proof, finding.identity, finding.evidence) == ("nbiot", "crc", read["pci"], read)
    assert finding.offset_hz == pytest.approx(-212_345, abs=200)
    assert finding.bandwidth_hz == 180e3


@pytest.mark.parametrize("seed", range(8))
def test_drawn_cells_read_back_without_noise_and_without_ghosts(seed):
    waveform = STANDARD.draw(np.random.default_rng(seed), 0.04)
    assert evidence_of(Excerpt(waveform.samples, waveform.sample_rate, waveform.sample_rate)) == [waveform.evidence]


@pytest.mark.parametrize("rate", [192e3, 200e3, 222222.0, 20e6])
def test_any_rate_serves(rng, rate):
    waveform = transmit(rng, Downlink(77), 0.03)
    offset_hz = 0.4 * (rate - 200e3)
    (finding,) = STANDARD.verify(received(rng, waveform, 10, rate=rate, offset_hz=offset_hz)).findings
    assert finding.evidence == waveform.evidence
    assert finding.offset_hz == pytest.approx(offset_hz, abs=100)


@pytest.mark.parametrize("load", [0.0, 1.0])
def test_a_carrier_inside_lte_gives_both_proofs(rng, load):
    host = lte.transmitter.transmit(rng, lte.transmitter.Downlink(lte.cell.Cell(42), 25, 2, load), 0.04)
    offset_hz, rate = 907.5e3, host.sample_rate
    block = shift(resample(host.samples, rate, rate, offset_hz, 170e3), offset_hz, rate)
    guest = transmit(rng, Downlink(42, 2, "in_band_same_pci"), 0.04)
    excerpt = band(rng, rate, [(replace(host, samples=host.samples - block), 0, 0), (guest, offset_hz, -14)], -20)
    assert evidence_of(excerpt) == [guest.evidence]
    assert [finding.evidence for finding in lte.STANDARD.verify(excerpt).findings] == [host.evidence]


def test_the_hosts_pilots_do_not_count_as_noise(rng):
    alone, guest = (
        STANDARD.verify(received(rng, transmit(rng, Downlink(9, mode=mode), 0.04), 25)).findings[0]
        for mode in ("standalone", "in_band_same_pci")
    )
    assert (alone.snr_db, guest.snr_db) == pytest.approx((25, 25), abs=2.5)


def test_neighbouring_carriers_and_weaker_cells_are_all_proved(rng):
    placed = [
        (delayed(transmit(rng, Downlink(pci, 2, load=0.1), 0.08), delay_s), offset_hz, level_db)
        for pci, delay_s, offset_hz, level_db in [(1, 0, 0, 0), (2, 0, 0, -10), (3, 2e-3, 0, -10), (4, 0, 200e3, -10)]
    ]
    assert sorted(evidence["pci"] for evidence in evidence_of(band(rng, 1.92e6, placed))) == [1, 2, 3, 4]


def test_a_carrier_below_the_noise_is_found_beside_one_40_db_up(rng):
    waveform, rate = transmit(rng, Downlink(8, 2), 0.04), 1.92e6
    neighbour = replace(waveform, samples=resample(noise(rng, 76800, rate / 180e3), rate, rate, 0, 130e3))
    assert evidence_of(band(rng, rate, [(waveform, 0, -2), (neighbour, 200e3, 40)], 10)) == [waveform.evidence]


def test_a_drifting_clock_and_fading_are_followed(rng):
    waveform = transmit(rng, Downlink(451, 2, first_subframe=3), 0.1)
    faded = replace(waveform, samples=fade(rng, waveform.samples, 1.92e6, 1e-6, doppler_hz=30))
    excerpt = received(rng, faded, 3, offset_hz=95e3)
    assert evidence_of(replace(excerpt, sample_rate=1.92e6 * (1 + 60e-6))) == [waveform.evidence]


@pytest.mark.parametrize("rotated", [False, True])
def test_two_looped_frames_are_combined_with_themselves(rng, rotated):
    frames = transmit(rng, Downlink(5, rotated=rotated, first_subframe=140), 0.02)
    looped = replace(frames, samples=np.tile(frames.samples, 4))
    assert evidence_of(received(rng, looped, -5)) == [frames.evidence]


def test_a_failure_says_how_far_it_got(rng):
    without_npbch = transmit(rng, Downlink(1, first_subframe=2), 0.008)
    assert STANDARD.verify(received(rng, without_npbch, 10)).stage == Stage.CUT_SHORT
    blanked = transmit(rng, Downlink(1), 0.01)
    blanked.samples[:1920] = 0
    verdict = STANDARD.verify(received(rng, blanked, 10))
    assert (verdict.findings, verdict.stage) == ([], Stage.BAD_CRC)
