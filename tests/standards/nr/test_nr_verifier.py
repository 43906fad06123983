from dataclasses import replace

import numpy as np
import pytest
from cells import assert_proves_the_truth, odd_excerpts
from excerpts import received
from hypothesis import given
from hypothesis import strategies as st

from gnuradio.rfsei.dsp.levels import mean_power, to_db, unit_power
from gnuradio.rfsei.simulate.channel import fade, noise
from gnuradio.rfsei.standards import standard
from gnuradio.rfsei.standards.base import Excerpt, Stage
from gnuradio.rfsei.standards.coding.qam import random_qam
from gnuradio.rfsei.standards.nr import bch, verifier
from gnuradio.rfsei.standards.nr.band import Band, Sighting
from gnuradio.rfsei.standards.nr.block import synchronise
from gnuradio.rfsei.standards.nr.carrier import Carrier
from gnuradio.rfsei.standards.nr.pbch import read_pbch
from gnuradio.rfsei.standards.nr.transmitter import Cell, transmit

NR = standard("nr_dl")
BLOCK_ONLY = Carrier(15_000, 20, 1842.05e6)
TEN_MHZ = Carrier(15_000, 52, 806.005e6)


def identities(excerpt):
    return sorted(finding.identity for finding in NR.verify(excerpt).findings)


@pytest.mark.parametrize("load", [0, 1])
@pytest.mark.parametrize(
    ("carrier", "case", "max_blocks", "index", "half_frame"),
    [
        (TEN_MHZ, "A", 4, 2, 1),
        (Carrier(30_000, 51, 3512.64e6), "C", 8, 6, 0),
        (Carrier(30_000, 24, 881.45e6), "B", 4, 1, 0),
        (Carrier(120_000, 32, 27.50005e9), "D", 64, 43, 1),
    ],
)
def test_one_block_anywhere_in_the_carrier_gives_the_cell(rng, carrier, case, max_blocks, index, half_frame, load):
    cell = Cell(carrier=carrier, pci=733, block_subcarrier=41, case=case, max_blocks=max_blocks, load=load)
    cell = replace(cell, beams=((index, 1),), half_frame=half_frame, mib=0x2ABCDE)
    waveform = transmit(rng, cell, 0.004, (10 * 618 + 5 * half_frame) * carrier.subframe_slots)
    (finding,) = NR.verify(received(rng, waveform, 10, offset_hz=123_456)).findings
    assert finding.evidence == {"pci": 733, "scs_hz": carrier.spacing_hz, "sfn": 618, "ssb_index": index}
    assert finding.offset_hz == pytest.approx(cell.block_offset_hz + 123_456, abs=carrier.spacing_hz / 50)
    assert finding.bandwidth_hz == 240 * carrier.spacing_hz


@pytest.mark.parametrize("snr_db", [-3, 10, 25])
def test_power_and_snr_are_the_blocks(rng, snr_db):
    waveform = transmit(rng, Cell(carrier=BLOCK_ONLY, pci=5), 0.001)
    block = waveform.samples[3 * 548 + 4 :][:548]  # a symbol that is all PBCH
    excerpt = received(rng, waveform, snr_db)
    (finding,) = NR.verify(excerpt).findings
    expected_db = snr_db + to_db(mean_power(block))
    assert finding.snr_db == pytest.approx(expected_db, abs=1)
    noise_in_block = mean_power(excerpt.samples[-4000:]) * 3.6e6 / excerpt.sample_rate
    assert to_db(finding.power / noise_in_block) == pytest.approx(expected_db, abs=1)


@pytest.mark.parametrize("seed", range(12))
def test_drawn_cells_are_read_through_fading(seed):
    rng = np.random.default_rng(seed)
    waveform = NR.draw(rng, 0.004)
    faded = replace(waveform, samples=fade(rng, waveform.samples, waveform.sample_rate, 100e-9, 100))
    (finding,) = NR.verify(received(rng, faded, 8, offset_hz=rng.uniform(-2e5, 2e5))).findings
    assert waveform.evidence.items() <= finding.evidence.items()


@pytest.mark.parametrize("load", [0, 1])
def test_a_cell_is_read_below_the_noise(rng, load):
    waveform = transmit(rng, Cell(carrier=BLOCK_ONLY, pci=404, load=load), 0.04, first_slot=13)
    for _ in range(4):
        assert identities(received(rng, waveform, -6, 8e6, rng.uniform(-1e6, 1e6))) == [404]


@pytest.mark.parametrize("looped", [False, True])
def test_repeats_prove_what_one_block_cannot(rng, looped):
    """The first block's PBCH is too noisy alone, and the frame number's scrambling phase changes after it."""
    cell = Cell(carrier=BLOCK_ONLY, pci=91, period_ms=10, mib=0x1234)
    samples = transmit(rng, cell, 0.04, first_slot=10 * 333).samples
    if looped:
        samples = np.tile(samples[:76_800], 4)
    band = Band(samples + noise(rng, len(samples), 10), BLOCK_ONLY.numerology, 3.6e6)
    block = synchronise(band, Sighting(float(band.numerology.bodies(2)), 0.0, 91 % 3))
    weak = replace(block, soft=(block.soft + 2 * block.soft.std() * rng.standard_normal(864)) / 2)
    assert read_pbch(replace(band, samples=band.samples[:70_000]), weak) is None
    assert read_pbch(band, weak).sfn == 333


@pytest.mark.parametrize(("weaker_pci", "delay"), [(101, 0), (103, 0), (104, 90), (7, 3000)])
def test_cancelling_a_cell_bares_a_weaker_one(rng, weaker_pci, delay):
    strong, weak = (transmit(rng, Cell(carrier=TEN_MHZ, pci=pci), 0.002) for pci in (100, weaker_pci))
    both = replace(strong, samples=strong.samples + 0.1 * np.roll(weak.samples, delay))
    assert identities(received(rng, both, 25, offset_hz=4321)) == sorted([100, weaker_pci])


def test_a_strong_cell_with_many_beams_is_one_finding(rng):
    beams = tuple((index, 1 if index == 5 else 0.5) for index in range(8))
    cell = Cell(carrier=Carrier(30_000, 24, 3.6e9), pci=12, case="C", beams=beams, load=1, pss_gain=2**0.5)
    (finding,) = NR.verify(received(rng, transmit(rng, cell, 0.025), 50)).findings
    assert (finding.identity, finding.evidence["ssb_index"]) == (12, 5)


@pytest.mark.parametrize(("rate", "error_hz"), [(15.36e6, 300), (12.5e6, 0), (30.72e6, 0), (15.36e6, 1e6)])
def test_a_cell_is_read_again_at_its_offset_and_the_excerpt_stays_as_it_was(rng, rate, error_hz):
    cell = Cell(carrier=TEN_MHZ, pci=61, block_subcarrier=300, load=0.5)
    excerpt = replace(received(rng, transmit(rng, cell, 0.005), 10, rate), bandwidth_hz=0.8 * rate)
    before = excerpt.samples.copy()
    (finding,) = NR.verify_at(excerpt, cell.block_offset_hz + error_hz).findings
    assert (finding.identity, finding.offset_hz) == (61, pytest.approx(cell.block_offset_hz, abs=300))
    np.testing.assert_array_equal(excerpt.samples, before)


def test_a_clear_block_is_read_behind_many_false_sightings(rng, monkeypatch):
    search = verifier.search_symbols
    false = [Sighting(9000.0 + 600 * index, 1e6, 0) for index in range(40)]
    monkeypatch.setattr(verifier, "search_symbols", lambda *given: [*false, *search(*given)])
    monkeypatch.setattr(verifier, "find_bursts", lambda *_: [])
    assert identities(received(rng, transmit(rng, Cell(carrier=TEN_MHZ, pci=77, load=1), 0.004), 30)) == [77]


def test_a_narrow_radio_reads_the_middle_of_a_block(rng):
    waveform = transmit(rng, Cell(carrier=BLOCK_ONLY, pci=900), 0.02)
    assert identities(received(rng, waveform, 20, 2.4e6, 20e3)) == [900]


@pytest.mark.parametrize(("duration_s", "stage"), [(0.025, Stage.BAD_CRC), (5.5 / 14_000, Stage.CUT_SHORT)])
def test_sync_signals_without_a_valid_pbch_prove_nothing(rng, monkeypatch, duration_s, stage):
    with monkeypatch.context() as patch:
        patch.setattr(bch, "encode", lambda *_: rng.integers(2, size=864, dtype=np.uint8))
        waveform = transmit(rng, Cell(carrier=TEN_MHZ, pci=3, load=1), duration_s)
    verdict = NR.verify(received(rng, waveform, 20))
    assert (verdict.findings, verdict.stage) == ([], stage)


def test_plain_ofdm_and_lte_do_not_even_sync(rng):
    plain = Excerpt(unit_power(TEN_MHZ.modulate(random_qam(rng, 4, (280, TEN_MHZ.width)), 0)), 15.36e6, 9.36e6)
    for excerpt in [plain, *(received(rng, standard("lte_dl").draw(rng, 0.02), 20) for _ in range(3))]:
        verdict = NR.verify(excerpt)
        assert (verdict.findings, verdict.stage) == ([], Stage.NO_SYNC)


@given(odd_excerpts(), st.sampled_from([1, 4, 16]))
def test_odd_samples_give_nothing(excerpt, speed):
    assert identities(Excerpt(excerpt.samples, speed * excerpt.sample_rate, speed * excerpt.bandwidth_hz)) == []


def test_the_captures_give_their_cells_and_no_others(captures):
    assert assert_proves_the_truth(NR, captures, tolerance_hz=200) == 3
