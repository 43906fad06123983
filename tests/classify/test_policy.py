"""The hybrid policy and the ledger, with verdicts that the tests dictate."""

from dataclasses import replace

import numpy as np
import pytest

from gnuradio.rfsei.classify import cells, hybrid
from gnuradio.rfsei.classify.hybrid import Analyser, Analysis
from gnuradio.rfsei.classify.ledger import Ledger
from gnuradio.rfsei.signal import Signal
from gnuradio.rfsei.standards import standard
from gnuradio.rfsei.standards.base import REMEMBERED_KEYS, Claim, Finding, Stage, Verdict

RATE, EPOCH = 20e6, 800_000
CELL = Finding("lte_dl", "crc", {"pci": 7}, 0.0, 9e6, 0.0, 0.04, 1.0, 20.0, identity=7)
PACKET = Finding("ble", "crc", {}, 0.0, 1e6, 0.01, 300e-6, 1.0, 20.0)


def excerpt(epoch=0, signal_id=0, **fields):
    stop = (epoch + 1) * EPOCH
    defaults = {"kind": "carrier", "continues": True, "bandwidth_hz": 9e6, "offset_hz": 0.0, "sample_start": 0}
    defaults |= {"samples": np.ones(EPOCH, np.complex64), "sample_count": stop, "cut": fields.get("continues", True)}
    place = {"input_rate": RATE, "sample_rate": RATE, "excerpt_start": stop - EPOCH, "excerpt_stop": stop}
    return Signal(signal_id=signal_id, **place, **(defaults | fields))


def end(epoch, **fields):
    return excerpt(epoch, continues=False, samples=np.zeros(0, np.complex64), **fields)


def enter(ledger, signal, *findings, **verdict):
    return ledger.enter(Analysis(signal, Verdict(list(findings), **verdict), verified=True))[0]


def summary(records):
    return [(r.label, r.state, r.sample_start // EPOCH, (r.sample_start + r.sample_count) // EPOCH) for r in records]


@pytest.fixture
def tried(monkeypatch):
    """The verifiers that ran, in order. Only LTE's proves anything."""
    labels = []

    def recording(label):
        def verify(excerpt):
            labels.append(label)
            return Verdict([CELL] if label == "lte_dl" else [])

        return replace(standard(label), applies=lambda excerpt: True, verify=verify)

    monkeypatch.setattr(hybrid, "standard", recording)
    return labels


def test_the_cnn_sets_the_order_and_only_sharers_follow_a_proof(tried):
    Analyser().analyse(excerpt(scores={"wifi": 0.9, "lte_dl": 0.5, "ble": 0.4, "nbiot": 0.3}))
    assert tried == ["wifi", "lte_dl", "nbiot", "nr_dl"]


def test_top_two_is_the_papers_policy(tried):
    analysis = Analyser(top=2).analyse(excerpt(scores={"wifi": 0.9, "ble": 0.5, "lte_dl": 0.4}))
    assert (tried, analysis.verdict.findings) == (["wifi", "ble"], [])


def guessed(ledger, label, **fields):
    return ledger.enter(Analyser("cnn").analyse(excerpt(scores={label: 1.0}, **fields)))[0]


def test_a_guessed_cell_covers_its_pieces_even_if_one_came_first():
    ledger = Ledger()
    guessed(ledger, "lte_dl", bandwidth_hz=20e3, power_dbfs=-25.0)
    (cell,) = guessed(ledger, "lte_dl", signal_id=1, kind="probe", bandwidth_hz=RATE)
    piece = excerpt(signal_id=2, kind="burst", continues=False, offset_hz=3e6, bandwidth_hz=20e3, power_dbfs=-25.0)
    assert (cell.bandwidth_hz, enter(ledger, piece)) == (RATE, [])


def test_a_wide_signal_is_not_guessed_to_be_nbiot():
    assert guessed(Ledger(), "nbiot", kind="probe") == []
    assert [record.label for record in guessed(Ledger(), "nbiot", bandwidth_hz=200e3)] == ["nbiot"]


def test_a_cell_proved_on_two_tracks_is_one_record():
    ledger = Ledger()
    records = enter(ledger, excerpt(), CELL)
    records += enter(ledger, excerpt(1, signal_id=1, offset_hz=1e6), replace(CELL, offset_hz=-1e6))
    records += enter(ledger, end(3)) + enter(ledger, end(5, signal_id=1))
    assert summary(records) == [("lte_dl", "open", 0, 1), ("lte_dl", "closed", 0, 6)]


def test_a_carrier_that_stops_being_a_cell_is_unknown_from_then_on():
    ledger = Ledger()
    records = enter(ledger, excerpt(), CELL)
    for epoch in range(1, 9):
        records += enter(ledger, excerpt(epoch))
    closed = [record for record in records + enter(ledger, end(9)) if record.state == "closed"]
    assert summary(closed) == [("lte_dl", "closed", 0, 1), ("unknown", "closed", 1, 10)]


def test_a_neighbour_that_merged_with_a_cell_is_reported_beside_it():
    records = enter(Ledger(), excerpt(bandwidth_hz=15e6, continues=False), replace(CELL, offset_hz=-3e6))
    assert [(record.label, record.offset_hz, record.bandwidth_hz) for record in records] == [
        ("lte_dl", -3e6, 9e6),
        ("unknown", 4.5e6, 6e6),
    ]


@pytest.mark.parametrize(("power_dbfs", "labels"), [(-5.0, []), (10.0, ["unknown"])])
def test_a_burst_in_a_cell_is_its_own_unless_it_is_far_stronger(power_dbfs, labels):
    ledger = Ledger()
    enter(ledger, excerpt(), CELL)
    burst = excerpt(signal_id=1, kind="burst", continues=False, bandwidth_hz=1e6, power_dbfs=power_dbfs)
    assert [record.label for record in enter(ledger, burst)] == labels


def test_an_unproved_burst_keeps_its_stage_and_a_probe_gives_nothing():
    (record,) = enter(Ledger(), excerpt(kind="burst", continues=False), stage=Stage.BAD_CRC)
    assert (record.label, record.stage) == ("unknown", "bad CRC")
    assert enter(Ledger(), excerpt(kind="probe", continues=False), stage=Stage.BAD_CRC) == []


def test_claims_need_distinct_witnesses_that_are_still_remembered():
    ledger = Ledger()

    def claim(epoch, key, token):
        return len(enter(ledger, excerpt(epoch, kind="probe"), claims=[Claim(key, token, 3, PACKET)]))

    assert [claim(epoch, "link", token) for epoch, token in enumerate("aabcd")] == [0, 0, 0, 1, 1]
    enter(ledger, excerpt(5, kind="probe"), claims=[Claim(key, 0, 3, PACKET) for key in range(REMEMBERED_KEYS)])
    assert claim(6, "link", "e") == 0


@pytest.mark.parametrize(("power_dbfs", "labels"), [(3.0, []), (9.0, ["unknown"]), (-3.0, ["unknown"])])
def test_a_burst_is_no_news_if_its_energy_is_that_of_two_packets_proved_side_by_side(power_dbfs, labels):
    ledger = Ledger()
    packets = [replace(PACKET, offset_hz=offset_hz) for offset_hz in (-0.8e6, 0.8e6)]
    assert len(enter(ledger, excerpt(kind="probe"), *packets)) == 2
    place = {"sample_start": 200_000, "sample_count": 6000, "bandwidth_hz": 2.6e6, "power_dbfs": power_dbfs}
    burst = excerpt(signal_id=1, kind="burst", continues=False, **place)
    burst = replace(burst, excerpt_start=200_000, excerpt_stop=206_000)
    assert [record.label for record in enter(ledger, burst)] == labels


@pytest.mark.parametrize(("between_hz", "labels"), [(180e3, []), (4.5e6, ["unknown"])])
def test_a_cell_does_not_grow_past_a_wide_neighbour(monkeypatch, between_hz, labels):
    credulous = replace(standard("nr_dl"), is_more_of_carrier=lambda *given: True)
    monkeypatch.setattr(cells, "standard", lambda label: credulous if label == "nr_dl" else standard(label))
    ledger = Ledger()
    block = replace(CELL, label="nr_dl", offset_hz=6e6, bandwidth_hz=3.6e6)
    enter(ledger, excerpt(kind="probe", bandwidth_hz=RATE), block, replace(CELL, bandwidth_hz=between_hz))
    burst = excerpt(signal_id=1, kind="burst", continues=False, offset_hz=-6e6, bandwidth_hz=2e6)
    assert [record.label for record in enter(ledger, burst)] == labels
