"""Streams from gr-zeromq's own sinks, and messages that are not theirs. Every socket is on loopback."""

import itertools
import struct

import numpy as np
import pmt
import pytest
import zmq
from fake_radios import read_samples
from flowgraphs import RATE as PACKET_RATE
from flowgraphs import packets, stream
from gnuradio import gr, zeromq
from hypothesis import given, strategies
from scenes import white

from gnuradio.rfsei import scan_samples
from gnuradio.rfsei.engine import Scanner
from gnuradio.rfsei.radios import RadioError, RadioSettings, open_radio
from gnuradio.rfsei.radios.wire import MAGIC, parse_message
from gnuradio.rfsei.radios.zeromq import UNCOPIED_BYTES
from gnuradio.rfsei.sensing.sensor import Sensor
from gnuradio.rfsei.sensing.settings import DetectorSettings

RATE, DATE = 1e6, 1_800_000_000


def uhd_tags(at, frequency_hz, later_s, rate=RATE):
    stamp = pmt.make_tuple(pmt.from_uint64(DATE), pmt.from_double(later_s))
    return [(at, "rx_time", stamp), (at, "rx_rate", pmt.to_pmt(rate)), (at, "rx_freq", pmt.to_pmt(frequency_hz))]


def message(offset, samples):
    return struct.pack("<3sQQ", MAGIC, offset, 0) + np.asarray(samples, np.complex64).tobytes()


@pytest.fixture
def pushed():
    """Return a socket, and the name of the radio that pulls from it."""
    with zmq.Context() as context, context.socket(zmq.PUSH) as socket:
        socket.linger, socket.sndtimeo = 0, 60_000
        yield socket, f"pull+tcp://127.0.0.1:{socket.bind_to_random_port('tcp://127.0.0.1')}"


def test_gnu_radios_sink_gives_its_samples_tags_and_gaps(rng, monkeypatch):
    monkeypatch.setattr("gnuradio.rfsei.radios.zeromq.FIRST_MESSAGE_S", 60)
    samples = white(rng, 100_000)
    strangers = [{f"k{n}": n for n in range(40)}, np.ones(3, np.complex64), [1, (2.0, "x"), None], 1j, 2**40, True]
    tags = [*uhd_tags(0, 1e9, 0), *uhd_tags(30_001, 2e9, 0.030001), *uhd_tags(50_000, 2e9, 0.5)]
    tags += uhd_tags(70_000, 2e9, 0.52, 2 * RATE) + [(30_001, "other", pmt.to_pmt(value)) for value in strangers]
    flowgraph, sink = gr.top_block(), zeromq.push_sink(8, 1, "tcp://127.0.0.1:*", 100, True)
    flowgraph.connect(stream(samples, tags), sink)
    flowgraph.start()
    try:
        with open_radio(RadioSettings("pull+" + sink.last_endpoint())) as radio:
            chunks = read_samples(radio, len(samples))
    finally:
        flowgraph.stop()
        flowgraph.wait()
    assert np.array_equal(np.concatenate([chunk.samples for chunk in chunks]), samples)
    starts = [chunk for chunk in chunks if chunk.starts_segment]
    assert [(c.tuning.position, c.tuning.frequency_hz, c.sample_rate, c.lost) for c in starts] == [
        (0, 1e9, RATE, 0),
        (30_001, 2e9, RATE, 0),
        (50_000, 2e9, RATE, 450_000),
        (70_000, 2e9, 2 * RATE, 0),
    ]
    assert [chunk.tuning.time - DATE for chunk in starts] == pytest.approx([0, 0.030001, 0.5, 0.52], abs=1e-6)


@pytest.mark.parametrize("options", [{"pass_tags": False}, {"pass_tags": True, "key": "iq"}])
def test_a_pub_sink_is_read_with_or_without_tags_and_key(options):
    flowgraph, sink = gr.top_block(), zeromq.pub_sink(8, 1, "tcp://127.0.0.1:*", hwm=4, **options)
    flowgraph.connect(stream([1 + 2j], repeat=True), sink)
    flowgraph.start()
    try:
        with open_radio(RadioSettings(sink.last_endpoint(), 1e9, RATE, ppm=10)) as radio:
            chunk = read_samples(radio, 1)[0]
    finally:
        flowgraph.stop()
        flowgraph.wait()
    assert (set(chunk.samples), chunk.tuning.frequency_hz) == ({1 + 2j}, pytest.approx(1e9 + 1e4, abs=0.01))


def test_lost_and_malformed_messages_are_gaps_and_are_counted(pushed):
    socket, name = pushed
    with open_radio(RadioSettings(name, sample_rate=RATE)) as radio:
        for sent in (message(100, [1] * 10), message(110, [2] * 10), b"odd", message(150, [3] * 10), message(0, [4])):
            socket.send(sent)
        chunks = read_samples(radio, 31)
    starts = [(chunk.samples[0], chunk.lost) for chunk in chunks if chunk.starts_segment]
    assert (starts, radio.malformed) == ([(1, 0), (3, 30), (4, None)], 1)


def test_long_and_short_messages_keep_their_order_and_their_records(pushed, rng):
    socket, name = pushed
    samples = packets(rng, [0.005, 0.015], 0.03)
    edges = [0, 100, 200, 200 + UNCOPIED_BYTES // 8, 70_000, 70_001, len(samples)]
    with open_radio(RadioSettings(name, sample_rate=PACKET_RATE)) as radio:
        for start, stop in itertools.pairwise(edges):
            socket.send(message(start, samples[start:stop]))
        chunks = read_samples(radio, len(samples))
    assert np.array_equal(np.concatenate([chunk.samples for chunk in chunks]), samples)
    assert sum(not chunk.samples.flags.aligned for chunk in chunks) == 3  # these are still in ZeroMQ's buffers
    scanner = Scanner(Sensor(DetectorSettings(PACKET_RATE)))
    records = [record for chunk in chunks for record in scanner.push(chunk.samples)] + list(scanner.end_segment())
    assert (records, len(records)) == (scan_samples(samples, PACKET_RATE), 2)


def test_vectors_are_channels(pushed):
    socket, name = pushed
    with open_radio(RadioSettings(name, sample_rate=RATE, channels=2)) as radio:
        socket.send(message(0, [1, 1j, 2, 2j]))
        assert read_samples(radio, 2)[0].samples.tolist() == [[1, 1j], [2, 2j]]


def test_a_silent_stream_ends_its_segment(pushed, monkeypatch):
    monkeypatch.setattr("gnuradio.rfsei.radios.zeromq.SILENCE_S", 0.2)
    socket, name = pushed
    with open_radio(RadioSettings(name, sample_rate=RATE)) as radio:
        socket.send(message(0, [1]))
        read_samples(radio, 1)
        assert [radio.read().starts_segment for _ in range(3)] == [False, True, False]


def test_a_stream_with_no_rate_asks_for_one(pushed, monkeypatch):
    monkeypatch.setattr("gnuradio.rfsei.radios.zeromq.FIRST_MESSAGE_S", 0.05)
    with pytest.raises(RadioError, match=r"sent nothing .* give --rate"):
        open_radio(RadioSettings(pushed[1]))
    with pytest.raises(RadioError, match=r"Write it like tcp://127\.0\.0\.1:5555"):
        open_radio(RadioSettings("tpc://127.0.0.1"))


@given(strategies.integers(0, 2**64 - 1), strategies.lists(strategies.sampled_from([*range(15), 255]), max_size=80))
def test_any_header_is_read_or_refused(count, rest):
    try:
        parsed = parse_message(memoryview(struct.pack("<3sQQ", MAGIC, 0, count) + bytes(rest)))
    except ValueError:
        return
    assert 8 * len(parsed.samples) <= len(rest)


def test_deep_tags_are_refused():
    with pytest.raises(ValueError, match="too deep"):
        parse_message(memoryview(struct.pack("<3sQQQ", MAGIC, 0, 1, 0) + b"\x07" * 5000))


def test_bare_samples_that_begin_like_a_header_are_samples(pushed):
    socket, name = pushed
    parts = [np.ones(10, np.complex64).tobytes()] * 3
    parts[1] = MAGIC + parts[1][len(MAGIC) :]
    with open_radio(RadioSettings(name, sample_rate=RATE)) as radio:
        for part in parts:
            socket.send(part)
        chunks = read_samples(radio, 30)
    assert (b"".join(chunk.samples.tobytes() for chunk in chunks), radio.malformed) == (b"".join(parts), 0)
