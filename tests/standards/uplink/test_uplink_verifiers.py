from dataclasses import replace

import numpy as np
import pytest
from cells import band, delayed, lookalikes, odd_excerpts
from excerpts import received, whole_capture
from hypothesis import given

from gnuradio.rfsei.dsp.levels import to_db, unit_power
from gnuradio.rfsei.simulate.channel import fade
from gnuradio.rfsei.simulate.unknowns import KINDS, draw_unknown
from gnuradio.rfsei.standards import standard
from gnuradio.rfsei.standards.base import Excerpt, Waveform
from gnuradio.rfsei.standards.cellular.ofdm import Numerology, centred, modulate, phasors
from gnuradio.rfsei.standards.coding.qam import random_qam
from gnuradio.rfsei.standards.lte.sequences import pss
from gnuradio.rfsei.standards.nr.carrier import Carrier
from gnuradio.rfsei.standards.uplink import lte, nr, verifier
from gnuradio.rfsei.standards.uplink.transmitter import spread_data

LTE, NR = standard("lte_ul"), standard("nr_ul")


def findings(excerpt):
    return LTE.verify(excerpt).findings + NR.verify(excerpt).findings


def labels(excerpt):
    return [finding.label for finding in findings(excerpt)]


def from_grid(grid):
    width = grid.shape[1]
    samples = modulate(Numerology(15_000, 256), grid, centred(width), half_shift=True)
    return Waveform(unit_power(samples), 3.84e6, width * 15e3, {})


def check(rng, waveform, label, snr_db, centre_hz=0.0):
    excerpt = received(rng, waveform, snr_db, 1.25 * waveform.sample_rate, 23_456, idle_s=123e-6)
    (finding,) = findings(excerpt)
    assert (finding.label, finding.proof, finding.evidence, finding.identity) == (
        label,
        "sync",
        waveform.evidence,
        None,
    )
    assert finding.offset_hz == pytest.approx(23_456 + centre_hz, abs=2000)
    assert finding.bandwidth_hz == waveform.bandwidth_hz
    assert finding.start_s == pytest.approx(123e-6, abs=1e-5)
    assert finding.duration_s == pytest.approx(len(waveform.samples) / waveform.sample_rate, abs=1e-5)
    return finding


@pytest.mark.parametrize(
    "grant",
    [
        lte.Grant(n_rb=1, subframes=8, pci=3),
        lte.Grant(n_rb=2, pci=77, order=16),
        lte.Grant(n_rb=3, hopping="group", pci=500, order=64),
        lte.Grant(n_rb=8, hopping="sequence", pci=16, subframes=4),  # one of its sequences is nearly a PSS
        lte.Grant(n_rb=25, extended=True, pci=29),
        lte.Grant(n_rb=100, pci=44, first_subframe=9, subframes=2),
    ],
)
def test_lte_is_proved_at_every_kind_of_width(rng, grant):
    check(rng, lte.transmit(rng, grant), "lte_ul", 20)


@pytest.mark.parametrize(
    "grant",
    [
        nr.Grant(carrier=Carrier(15_000, 2, 1.9e9), hopping="group", slots=8, additional_pilots=2),
        nr.Grant(carrier=Carrier(15_000, 3, 1.9e9), slots=2),
        nr.Grant(carrier=Carrier(30_000, 12, 3.5e9), additional_pilots=0),
        nr.Grant(carrier=Carrier(15_000, 3, 1.9e9), hopping="group", slots=4, additional_pilots=2),
        nr.Grant(carrier=Carrier(30_000, 4, 3.5e9), identity=5, slots=2, order=2),
        nr.Grant(carrier=Carrier(15_000, 5, 0.7e9), identity=1000, additional_pilots=3),
        nr.Grant(carrier=Carrier(15_000, 15, 1.7e9), identity=8, slots=3, additional_pilots=0),
        nr.Grant(carrier=Carrier(30_000, 16, 3.6e9), hopping="sequence", order=256),
        nr.Grant(carrier=Carrier(30_000, 270, 3.7e9), identity=29),
    ],
)
def test_dft_spread_nr_is_proved_at_every_kind_of_width(rng, grant):
    check(rng, nr.transmit(rng, grant), "nr_ul", 20, -grant.carrier.spacing_hz / 2)


@pytest.mark.parametrize("snr_db", [0, 15])
def test_power_and_snr(rng, snr_db):
    grant = nr.Grant(carrier=Carrier(15_000, 25, 1e9), slots=2)
    for waveform in lte.transmit(rng, lte.Grant(n_rb=25, subframes=2)), nr.transmit(rng, grant):
        (finding,) = findings(received(rng, waveform, snr_db))
        assert finding.snr_db == pytest.approx(snr_db, abs=1)
        noise = waveform.sample_rate / waveform.bandwidth_hz / 10 ** (snr_db / 10)
        assert to_db(finding.power) == pytest.approx(-to_db(1 + noise), abs=1)


@pytest.mark.parametrize("seed", range(8))
def test_drawn_lte_is_proved_through_fading(seed):
    rng = np.random.default_rng(seed)
    waveform = LTE.draw(rng, 0.003)
    faded = replace(waveform, samples=fade(rng, waveform.samples, waveform.sample_rate, 200e-9, 50))
    assert [finding.evidence for finding in findings(received(rng, faded, 15))] == [waveform.evidence]


def test_each_allocation_in_a_band_is_one_finding(rng):
    """Two phones side by side in one cell; the first moves up by one block, pauses, and sends again."""
    placed = [(0, 10, -2.7e6, 0), (0, 6, -1.26e6, -8), (2, 10, -2.52e6, 0), (5, 10, -2.52e6, 0)]
    parts = []
    for start, n_rb, offset_hz, level_db in placed:
        grant = lte.Grant(n_rb=n_rb, pci=40, first_subframe=start, subframes=2, cyclic_shift=n_rb)
        waveform = delayed(lte.transmit(rng, grant), start * 1e-3)
        padding = round(0.008 * waveform.sample_rate) - len(waveform.samples)
        parts.append((replace(waveform, samples=np.pad(waveform.samples, (0, padding))), offset_hz, level_db))
    found = findings(band(rng, 10e6, parts, -20))
    assert [(round(one.start_s * 1e3), one.evidence["n_rb"], round(one.offset_hz, -4)) for one in found] == [
        place[:3] for place in placed
    ]
    assert [one.duration_s for one in found] == pytest.approx([0.002] * 4, abs=1e-5)


def test_hopping_between_slots_gives_a_finding_for_each(rng):
    grid = np.zeros((14, 180), np.complex64)
    for slot, first in enumerate((0, 108)):
        grid[7 * slot : 7 * slot + 7, first : first + 72] = spread_data(rng, 4, 7, 72)
        grid[7 * slot + 3, first : first + 72] = lte.FAMILY.sequence(72, 9)
    found = findings(received(rng, from_grid(grid), 15))
    assert [one.offset_hz for one in found] == pytest.approx([-810e3, 810e3], abs=2000)


def with_pilots(rng, width, symbols, pilot, comb=1, period=14):
    """Twenty milliseconds of SC-FDMA, in which `pilot()` fills those symbols of each period."""
    grid = spread_data(rng, 4, 280, width)
    for row in range(len(grid)):
        if row % period in symbols:
            grid[row] = 0
            grid[row, ::comb] = comb**0.5 * pilot()
    return grid


def shifted(rng, length, family=lte.FAMILY):
    return lambda: family.sequence(length, 0) * phasors(rng.integers(12) * np.arange(length) / 12)


def sounding_after_pusch(rng):
    grid = with_pilots(rng, 96, [13], shifted(rng, 48), comb=2)
    grid[3::7] = lte.FAMILY.sequence(96, 7)
    return grid


def two_downlinks(rng):
    grid = random_qam(rng, 4, (280, 180))
    grid[6::70, 54:126] = grid[13::70, 54:126] = np.pad(np.insert(pss()[2], 31, 0), (5, 4))
    return grid


NEAR_MISSES = {
    "no pilots": lambda rng: spread_data(rng, 4, 280, 72),
    "no pilots, one block": lambda rng: spread_data(rng, 4, 280, 12),
    "plain QPSK, one block": lambda rng: random_qam(rng, 4, (1400, 12)),
    "other pilots": lambda rng: with_pilots(rng, 24, [3, 10], lambda: random_qam(np.random.default_rng(1), 4, 24)),
    "NB-IoT": lambda rng: with_pilots(rng, 12, [3, 10], lambda: lte.FAMILY.sequence(12, 25)),
    "V2X sidelink": lambda rng: with_pilots(rng, 72, [2, 5, 8, 11], shifted(rng, 72)),
    "a chirp in every symbol": lambda rng: with_pilots(rng, 36, range(14), shifted(rng, 36)),
    "a comb in every symbol": lambda rng: with_pilots(rng, 72, range(14), shifted(rng, 36), comb=2),
    "LTE's comb pilots": lambda rng: with_pilots(rng, 96, [3, 10], shifted(rng, 48), comb=2),
    "one sounding symbol amid data": lambda rng: with_pilots(rng, 96, [130], shifted(rng, 48), comb=2, period=280),
    "other pilots on a comb": lambda rng: with_pilots(
        rng, 36, [2, 11], lambda: 1j ** (np.arange(18) ** 2 // 5), comb=2
    ),
    "pilots without data": lambda rng: np.isin(np.arange(280) % 7, 3)[:, None] * lte.FAMILY.sequence(72, 4),
    "two PSSs a slot apart": two_downlinks,
}


@pytest.mark.parametrize("name", NEAR_MISSES)
@pytest.mark.parametrize("snr_db", [6, 40])
def test_near_misses_are_not_proved(rng, name, snr_db):
    assert labels(received(rng, from_grid(NEAR_MISSES[name](rng)), snr_db, offset_hz=3000)) == []


def test_lte_with_sounding_is_not_taken_for_nr(rng):
    assert labels(received(rng, from_grid(sounding_after_pusch(rng)), 20)) == ["lte_ul"]


def test_a_stray_pilot_does_not_make_lte_with_sounding_nr(rng):
    grid = sounding_after_pusch(rng)
    grid[18] = grid[13]
    assert "nr_ul" not in labels(received(rng, from_grid(grid), 20))


def test_an_allocation_is_read_from_a_piece_at_its_edge(rng):
    waveform = lte.transmit(rng, lte.Grant(n_rb=9, subframes=2))
    piece = replace(received(rng, waveform, 12, rate=3.84e6, offset_hz=450e3), bandwidth_hz=720e3)
    assert [finding.evidence for finding in findings(piece)] == [waveform.evidence]


def test_cp_ofdm_and_downlinks_are_not_proved(rng):
    waveforms = [
        nr.transmit(rng, nr.Grant(carrier=Carrier(15_000, n, 1e9), spread=False, slots=20)) for n in (2, 4, 25)
    ]
    waveforms += [standard(label).draw(rng, 0.01) for label in ("lte_dl", "nr_dl", "nbiot") * 2]
    assert [label for waveform in waveforms for label in labels(received(rng, waveform, 25))] == []


def test_other_signals_are_not_proved(rng):
    unknowns = [received(rng, draw_unknown(rng, 0.005, kind), 25) for kind in KINDS for _ in range(3)]
    assert [label for excerpt in (*unknowns, *lookalikes(rng, 72)) for label in labels(excerpt)] == []


@given(odd_excerpts())
def test_odd_samples_give_nothing(excerpt):
    assert labels(excerpt) == []


def test_no_capture_is_proved(captures):
    """None holds a whole subframe of PUSCH."""
    for name in captures.truth:
        assert labels(whole_capture(captures, name)) == [], name


def test_a_real_nbiot_uplink_shows_its_cells_sequence_but_is_not_lte(captures, monkeypatch):
    pilots = []
    find_pilots = verifier.find_pilots
    monkeypatch.setattr(verifier, "find_pilots", lambda *given: pilots.extend(find_pilots(*given)) or pilots)
    burst = whole_capture(captures, "nbiot_ul_01").samples[735 * 640 : 745 * 640]
    assert LTE.verify(Excerpt(unit_power(burst), 640e3, 200e3)).findings == []
    assert [(pilot.length, pilot.number) for pilot in pilots if pilot.surprise > 14] == [(12, 145 % 30)] * 2
