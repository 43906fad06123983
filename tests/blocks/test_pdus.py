"""The keys and types of gr-pdu_utils and gr-fhss_utils, and messages that are not what they should be."""

from dataclasses import replace

import numpy as np
import pmt
import pytest
from flowgraphs import RATE, answers, ble_packet, packets, run, stored, stream, wire
from gnuradio import blocks, rfsei
from scenes import white

from gnuradio.rfsei.blocks.pdus import receipt_from_pdu
from gnuradio.rfsei.blocks.record_ports import HANDED
from gnuradio.rfsei.blocks.signal_pdus import signal_from_pdu
from gnuradio.rfsei.dsp.resample import resample

TIME = pmt.make_tuple(pmt.from_uint64(1_800_000_000), pmt.from_double(0.25))
INTEGERS = ("burst_id", "start_offset", "end_offset")
DOUBLES = ("start_time", "duration", "center_frequency", "relative_frequency", "bandwidth", "sample_rate", "snr_db")


def pdu(samples, **values):
    meta = pmt.make_dict()
    for key, value in values.items():
        meta = pmt.dict_add(meta, pmt.intern(key), value if isinstance(value, pmt.pmt_base) else pmt.to_pmt(value))
    return pmt.cons(meta, pmt.init_c32vector(len(samples), list(samples)))


def entry(message, key):
    return pmt.dict_ref(pmt.car(message), pmt.intern(key), pmt.PMT_NIL)


def changed(message, key, value):
    return pmt.cons(pmt.dict_add(pmt.car(message), pmt.intern(key), pmt.to_pmt(value)), pmt.cdr(message))


@pytest.fixture(scope="module")
def packet():
    rng = np.random.default_rng(0)
    waveform = ble_packet(rng)
    samples = np.pad(resample(waveform.samples, waveform.sample_rate, RATE), 200)
    return samples + white(rng, len(samples)) / 30


@pytest.fixture(scope="module")
def published():
    """The signal and the record of one BLE packet, 5 ms in."""
    source = stream(packets(np.random.default_rng(0), [0.005], 0.01), [(0, "rx_time", TIME)])
    chain = rfsei.energy_detector(int(RATE), frequency=2_401_000_001), rfsei.hybrid_classifier()
    flowgraph, _ = wire(source, *chain)
    flowgraph.msg_connect(chain[0], "signals", signals := blocks.message_debug(), "store")
    flowgraph.msg_connect(chain[1], "records", records := blocks.message_debug(), "store")
    run(flowgraph)
    (signal,) = (message for message in stored(signals) if str(entry(message, "kind")) == "burst")
    (record,) = stored(records)
    return {"signal": signal, "record": record}


@pytest.mark.parametrize("which", ["signal", "record"])
def test_keys_have_the_types_and_units_of_other_modules(which, published):
    message = published[which]
    assert pmt.is_pdu(message)
    assert pmt.is_c32vector(pmt.cdr(message))
    assert [key for key in INTEGERS if not pmt.is_uint64(entry(message, key))] == []
    assert [key for key in DOUBLES if not pmt.is_real(entry(message, key))] == []
    meta = {key: pmt.to_python(entry(message, key)) for key in (*INTEGERS, *DOUBLES, "time")}
    assert meta["relative_frequency"] == pytest.approx(1e6, abs=1.5e5)
    assert meta["center_frequency"] - meta["relative_frequency"] == pytest.approx(2_401_000_001, abs=0.01)
    assert meta["start_time"] == meta["start_offset"] / RATE == pytest.approx(0.005, abs=1e-3)
    assert meta["duration"] == pytest.approx((meta["end_offset"] - meta["start_offset"]) / RATE)
    assert meta["time"] == (1_800_000_000, pytest.approx(0.255, abs=1e-4))
    if which == "signal":
        assert pmt.length(pmt.cdr(message)) / meta["sample_rate"] == pytest.approx(meta["duration"], rel=0.01)


def test_a_record_survives_another_process_and_an_earlier_version(published):
    copied = pmt.deserialize_str(pmt.serialize_str(published["record"]))
    record = rfsei.record_from_pdu(copied)
    (expected,) = rfsei.scan_samples(packets(np.random.default_rng(0), [0.005], 0.01), RATE, 2_401_000_001)
    assert (replace(record, time=None), record.time[:22]) == (expected, "2027-01-15T08:00:00.25")
    older = pmt.cons(pmt.dict_delete(pmt.car(copied), pmt.intern("azimuth_fit")), pmt.cdr(copied))
    assert rfsei.record_from_pdu(older) == record
    assert receipt_from_pdu(copied).packets[0].sample_start == record.sample_start
    signal = signal_from_pdu(pmt.deserialize_str(pmt.serialize_str(published["signal"])))
    assert (signal.kind, signal.beacons) == ("burst", ())


def test_a_scanner_gives_pdus_to_other_blocks_and_the_same_records_to_ours(busy):
    flowgraph, records = wire(rfsei.sigmf_source(busy), scanner := rfsei.scanner(RATE))
    stores = blocks.message_debug(), blocks.message_debug()
    for store in stores:
        flowgraph.msg_connect(scanner, "records", store, "store")
    run(flowgraph)
    for store in stores:
        assert [one for one in map(rfsei.record_from_pdu, stored(store)) if one.state == "closed"] == records != []


@pytest.mark.parametrize("scored", [False, True])
def test_a_burst_from_gr_fhss_utils_is_proved_where_it_was(scored, packet):
    messages = [
        pdu(
            packet,
            burst_id=pmt.from_uint64(7),
            start_offset=pmt.from_uint64(1_000_000),
            sample_rate=RATE,
            input_rate=5 * RATE,
            center_frequency=2402e6,
            relative_frequency=-3e6,
            bandwidth=1.2e6,
            magnitude=20.0,
            extra=pmt.init_u8vector(1, [0]),
        )
    ]
    if scored:
        messages = answers(rfsei.standard_classifier(), "signals", messages, "signals")
        assert "ble" in pmt.to_python(entry(messages[0], "scores"))
    (record,) = map(rfsei.record_from_pdu, answers(rfsei.ble_sink(), "signals", messages, "records"))
    assert (record.label, record.proof) == ("ble", "crc")
    assert record.frequency_hz == pytest.approx(2402e6, abs=1.5e5)
    assert record.sample_start == pytest.approx(1_000_000 + 5 * 200, abs=100)


def test_bursts_from_gr_pdu_utils_have_no_position_but_are_not_repeats(packet):
    messages = [pdu(packet, sample_rate=RATE, burst_time=TIME, pdu_num=number) for number in range(3)]
    records = list(map(rfsei.record_from_pdu, answers(rfsei.ble_sink(), "signals", messages, "records")))
    assert [record.label for record in records if record.proof] == ["ble"] * 3
    assert records[0].time.startswith("2027-01-15T08:00:00.250")


@pytest.mark.parametrize(("block", "output"), [("standard_classifier", "signals"), ("hybrid_classifier", "records")])
def test_malformed_pdus_are_counted_and_the_next_is_handled(block, output, packet, published):
    ours = published["signal"]
    malformed = [
        pmt.PMT_NIL,
        pmt.intern("text"),
        pmt.cons(pmt.make_dict(), pmt.init_u8vector(1, [0])),
        pmt.cons(pmt.from_long(1), pmt.cdr(ours)),
        pdu(packet),
        pdu([], sample_rate=RATE),
        pdu([np.nan] * 100, sample_rate=RATE),
        *(pdu(packet, sample_rate=rate) for rate in (0, -1.0, np.nan, np.inf, "fast", None)),
        *(
            pdu(packet, sample_rate=RATE, **{key: value})
            for key in ("start_offset", "bandwidth", "center_frequency", "input_rate", "burst_time")
            for value in (np.nan, "text", -1e300)
        ),
        pdu(packet, signal_id=1),
        *(changed(ours, key, "text") for key in ("kind", "sample_start", "time", "scores", "snr_db", "power_dbfs")),
        changed(ours, "power_dbfs", np.nan),
    ]
    classifier = getattr(rfsei, block)()
    assert len(answers(classifier, "signals", [*malformed, ours], output)) == 1
    assert classifier.malformed == len(malformed)


def test_a_detector_does_not_wait_for_a_signal_that_was_passed_over(rng):
    class refusing(rfsei.hybrid_classifier):  # noqa: N801
        def _read(self, pdu):
            raise ValueError("refused")

    flowgraph, records = wire(
        stream(packets(rng, [0.005], 0.01)), rfsei.energy_detector(RATE), classifier := refusing()
    )
    run(flowgraph)
    assert classifier.malformed >= 1
    assert records == []


def test_record_sinks_pass_over_what_is_not_a_record(published, tmp_path):
    records, good = [], published["record"]
    malformed = [
        pmt.PMT_T,
        HANDED,
        published["signal"],
        changed(good, "sample_start", "text"),
        changed(good, "snr_db", np.nan),
    ]
    for sink in (rfsei.record_sink(records.append), rfsei.sigmf_sink(tmp_path / "out", RATE)):
        for message in [*malformed, good]:
            sink.handle_message(message)
        assert sink.malformed == len(malformed)
    assert [record.label for record in records] == ["ble"]
