from dataclasses import replace

import numpy as np
import pytest
from excerpts import received, whole_capture
from hypothesis import given
from hypothesis import strategies as st

from gnuradio.rfsei.dsp.levels import from_db, mean_power, unit_power
from gnuradio.rfsei.dsp.resample import resample, shift
from gnuradio.rfsei.simulate.channel import fade, noise
from gnuradio.rfsei.standards.base import Excerpt, Stage, Verdict, Waveform
from gnuradio.rfsei.standards.ble import STANDARD
from gnuradio.rfsei.standards.ble.headers import Header
from gnuradio.rfsei.standards.ble.link import ADVERTISING_ADDRESS, TEST_ADDRESS, make_body
from gnuradio.rfsei.standards.ble.phy import LE_1M, LE_2M, LE_CODED_S2, LE_CODED_S8, modulate
from gnuradio.rfsei.standards.ble.receiver import link_layer
from gnuradio.rfsei.standards.ble.transmitter import (
    Packet,
    connection_address,
    data_packet,
    direct_test_packet,
    transmit,
)

PHYS = [LE_1M, LE_2M, LE_CODED_S2, LE_CODED_S8]


def advertisement(rng, phy=LE_1M, length=30, **faults):
    header = Header("AUX_ADV_IND", int(rng.integers(37)), length)
    return transmit(Packet(phy, header, 7, rng.bytes(length)), **faults)


def on_air(symbols):
    return Waveform(modulate(symbols, 4), 4e6, 1.05e6, {})


def read(excerpt):
    return [finding.evidence for finding in STANDARD.verify(excerpt).findings]


def scene(rng, rate, duration_s, placed):
    """Waveforms at (start, offset, SNR) in a whole band, whose samples are not normalised."""
    samples = noise(rng, round(duration_s * rate))
    for waveform, start_s, offset_hz, snr_db in placed:
        burst = shift(resample(waveform.samples, waveform.sample_rate, rate), offset_hz, rate)
        samples[round(start_s * rate) :][: len(burst)] += (
            burst * (from_db(snr_db) * waveform.bandwidth_hz / rate) ** 0.5
        )
    return Excerpt(samples, rate, rate)


@pytest.mark.parametrize(("phy", "seen_hz"), [(LE_1M, 290e3), (LE_2M, 780e3)])
def test_a_packet_is_read_where_the_detector_saw_only_its_middle(rng, phy, seen_hz):
    waveform = advertisement(rng, phy)
    excerpt = received(rng, waveform, 12, rate=4e6, idle_s=300e-6)
    assert read(replace(excerpt, bandwidth_hz=seen_hz)) == [waveform.evidence]


def test_reads_whatever_is_drawn(rng):
    kinds = set()
    for _ in range(150):
        waveform = STANDARD.draw(rng, 3e-3)
        assert len(waveform.samples) <= 3e-3 * waveform.sample_rate
        assert mean_power(waveform.samples) == pytest.approx(1, abs=1e-3)
        excerpt = received(rng, waveform, 13, offset_hz=rng.uniform(-150e3, 150e3), idle_s=rng.choice([0, 2e-4]))
        assert read(excerpt) == [waveform.evidence]
        kinds |= {waveform.evidence["rate_mbps"], waveform.evidence["pdu"]}
    assert kinds >= {0.125, 0.5, 1, 2, "ADV_IND", "ADV_EXT_IND", "AUX_ADV_IND", "TEST"}


@pytest.mark.parametrize(("phy", "snr_db"), [(LE_1M, 7), (LE_2M, 7), (LE_CODED_S2, 3), (LE_CODED_S8, -1)])
@pytest.mark.parametrize("whole_band", [False, True])
def test_sensitivity(rng, phy, snr_db, whole_band):
    proved = 0
    for _ in range(40):
        waveform = advertisement(rng, phy, index=rng.uniform(0.45, 0.55), drift_hz=rng.uniform(-20e3, 20e3))
        offset_hz = rng.uniform(-1, 1) * (2.5e6 if whole_band else 150e3)
        excerpt = received(rng, waveform, snr_db, 8e6, offset_hz, 1e-4)
        proved += read(replace(excerpt, bandwidth_hz=8e6) if whole_band else excerpt) == [waveform.evidence]
    assert proved >= 36


@pytest.mark.parametrize("phy", PHYS)
@pytest.mark.parametrize("sign", [-1, 1])
def test_longest_packet_from_the_worst_radio(rng, phy, sign):
    waveform = advertisement(rng, phy, 255, index=0.5 + sign * 0.05, drift_hz=sign * 50e3)
    excerpt = received(rng, waveform, 12, offset_hz=sign * 150e3)
    assert read(replace(excerpt, sample_rate=excerpt.sample_rate * (1 + sign * 100e-6))) == [waveform.evidence]


@pytest.mark.parametrize("rate", [1.2e6, 1.92e6, 2.048e6, 2.4e6, 20e6 / 7, 16.129e6, 61.44e6, 125e6])
def test_any_rate(rng, rate):
    waveform = advertisement(rng)
    excerpt = received(rng, waveform, 15, rate, 0.4 * (rate - 1.2e6), 1e-4)
    assert read(replace(excerpt, bandwidth_hz=rate)) == [waveform.evidence]


@pytest.mark.parametrize("frequency_hz", [None, 2402e6, 2440e6, 433e6])
def test_channel_comes_from_the_whitening(rng, frequency_hz):
    waveform = transmit(Packet(LE_1M, Header("ADV_IND", 39, 20), 0, rng.bytes(20)))
    assert read(received(rng, waveform, 15, frequency_hz=frequency_hz))[0]["channel"] == 39


@pytest.mark.parametrize("phy", PHYS)
def test_test_mode_has_no_channel(rng, phy):
    for _ in range(8):
        waveform = transmit(direct_test_packet(rng, phy, 37))
        excerpt = received(rng, waveform, 15, 8e6, 1e6, 1e-4)
        assert read(excerpt) == [waveform.evidence]
        assert "channel" not in waveform.evidence


def test_a_constant_tone_is_part_of_its_packet(rng):
    body = make_body(bytes([0x20, 4, 10]) + rng.bytes(4), None)
    symbols = np.append(LE_1M.symbols(TEST_ADDRESS, body), np.ones(80, np.uint8))
    (finding,) = STANDARD.verify(received(rng, on_air(symbols), 20, idle_s=1e-4)).findings
    assert finding.evidence["length"] == 4
    assert finding.duration_s == pytest.approx(len(symbols) * 1e-6)


def test_multipath(rng):
    for _ in range(10):
        waveform = advertisement(rng)
        faded = fade(rng, resample(waveform.samples, 4e6, 20e6), 20e6, 50e-9, doppler_hz=10.0)
        assert read(received(rng, replace(waveform, samples=faded, sample_rate=20e6), 15)) == [waveform.evidence]


def test_measures_each_packet_of_a_busy_band_once(rng):
    placed = [
        (advertisement(rng), 0.2e-3, -7.03e6, 20),
        (advertisement(rng), 0.3e-3, -5.1e6, 15),
        (advertisement(rng, length=1), 0.67e-3, -7e6, 12),
        (advertisement(rng, LE_2M), 1.0e-3, -2e6, 18),
        (advertisement(rng, LE_CODED_S8), 1.2e-3, -8.9e6, 10),
    ]
    neighbour = Waveform(unit_power(resample(noise(rng, 80_000), 20e6, 20e6, 0.0, 7e6)), 20e6, 7e6, {})
    findings = STANDARD.verify(scene(rng, 20e6, 5e-3, [*placed, (neighbour, 0.0, 5.5e6, 25)])).findings
    assert len(findings) == len(placed)
    for finding, (waveform, start_s, offset_hz, snr_db) in zip(findings, placed, strict=True):
        assert finding.evidence == waveform.evidence
        assert {type(value) for value in finding.evidence.values()} <= {int, float, str}
        assert finding.start_s == pytest.approx(start_s, abs=0.5e-6)
        assert finding.duration_s == pytest.approx(len(waveform.samples) / waveform.sample_rate)
        assert finding.offset_hz == pytest.approx(offset_hz, abs=8e3)
        assert finding.snr_db == pytest.approx(snr_db, abs=1.5)
        assert finding.power == pytest.approx(from_db(snr_db) * waveform.bandwidth_hz / 20e6, rel=0.15)


def test_a_crowd_of_packets_does_not_exhaust_the_search(rng):
    placed = [(advertisement(rng, length=8), 3e-4 * place, 2e6 * (place % 3 - 1), 20) for place in range(60)]
    assert read(scene(rng, 8e6, 18e-3, placed)) == [waveform.evidence for waveform, *_ in placed]


@pytest.mark.parametrize("phy", PHYS)
def test_a_very_strong_packet_has_no_ghosts(rng, phy):
    waveform = advertisement(rng, phy)
    excerpt = scene(rng, 20e6, 4e-3, [(waveform, 2e-4, 2e6, 70)])
    with_image = excerpt.samples + 0.03 * excerpt.samples.conj()
    assert read(replace(excerpt, samples=unit_power(with_image))) == [waveform.evidence]


def test_close_decisions_are_repaired_and_clear_errors_are_not(rng):
    sent = LE_1M.symbols(ADVERTISING_ADDRESS, make_body(bytes([0, 30]) + rng.bytes(30), 37))
    wrong = sent.copy()
    for place in np.flatnonzero(sent[:-1] != sent[1:])[[50, 80, 110]]:
        wrong[place : place + 2] ^= 1
    for share, lengths in ((0.55, [30]), (1.0, [])):
        blend = replace(on_air(sent), samples=share * modulate(wrong, 4) + (1 - share) * modulate(sent, 4))
        assert [evidence["length"] for evidence in read(received(rng, blend, 30, idle_s=1e-4))] == lengths


def test_says_how_far_a_packet_got(rng):
    symbols = LE_1M.symbols(ADVERTISING_ADDRESS, make_body(bytes([0, 30]) + rng.bytes(30), 37))
    assert STANDARD.verify(received(rng, on_air(symbols[:200]), 20)) == Verdict(stage=Stage.CUT_SHORT)
    assert STANDARD.verify(received(rng, on_air(symbols[:140]), 20, idle_s=1e-4)) == Verdict(stage=Stage.BAD_HEADER)
    symbols[100] ^= 1
    assert STANDARD.verify(received(rng, on_air(symbols), 20, idle_s=1e-4)) == Verdict(stage=Stage.BAD_CRC)


@pytest.mark.parametrize("phy", PHYS)
def test_packets_of_a_connection_claim_one_key(rng, phy):
    address, seed, tokens = connection_address(rng), 0x123456, []
    for _ in range(30):
        waveform = transmit(data_packet(rng, phy, int(rng.choice([0, 27])), address, seed), rng.uniform(0.45, 0.55))
        ramp = np.ones(rng.integers(60), np.complex64)  # radios send a bare carrier first
        ramped = replace(waveform, samples=np.append(ramp, waveform.samples))
        verdict = STANDARD.verify(received(rng, ramped, 16, offset_hz=rng.uniform(-150e3, 150e3), idle_s=1e-4))
        assert not verdict.findings
        assert len({claim.finding.bandwidth_hz for claim in verdict.claims}) == len(verdict.claims)
        for claim in verdict.claims:
            assert str(address) not in repr(claim)
            if claim.key == (address, seed):
                assert (claim.finding.evidence, claim.needed) == (waveform.evidence, 3)
                tokens.append(claim.token)
    assert len(set(tokens)) >= 25


@pytest.mark.parametrize(
    ("address", "is_allowed"),
    [
        (0xAA08192B, True),  # the specification's sample
        (0x50654A1B, True),
        (ADVERTISING_ADDRESS ^ 0x100, False),
        (0x69696969, False),  # equal bytes
        (0x5065FE1B, False),  # seven ones
        (0x5065011B, False),  # seven zeros
        (0x5555AAAB, False),  # over 24 transitions
        (0xE2654A1B, False),  # one transition in the first six bits
    ],
)
def test_the_rules_for_a_connections_address(address, is_allowed):
    assert link_layer().is_connection_address(address) == is_allowed


def test_a_fixed_header_on_one_channel_is_one_witness(rng):
    packet = data_packet(rng, LE_1M, 20, connection_address(rng), 0x00FFFF)
    waveforms = [transmit(replace(packet, payload=rng.bytes(20))) for _ in range(3)]
    claims = Verdict.merge(STANDARD.verify(received(rng, each, 25, idle_s=1e-4)) for each in waveforms).claims
    assert len(claims) == 3
    assert len({(claim.key, claim.token) for claim in claims}) == 1


@pytest.mark.parametrize("address", [ADVERTISING_ADDRESS, TEST_ADDRESS, 0xAA08192B])
def test_an_address_without_the_crc_proves_nothing(rng, address):
    bodies = (rng.integers(2, size=8 * rng.integers(5, 40), dtype=np.uint8) for _ in range(150))
    excerpts = (received(rng, on_air(LE_1M.symbols(address, body)), 15, idle_s=5e-5) for body in bodies)
    verdict = Verdict.merge(map(STANDARD.verify, excerpts))
    assert not verdict.findings
    assert len({claim.key for claim in verdict.claims}) == len(verdict.claims)


@given(
    count=st.integers(0, 6000),
    rate=st.sampled_from([48e3, 0.8e6, 1e6, 1.92e6, 3.84e6, 20e6, 125e6]),
    width=st.sampled_from([0.1, 0.5, 1.0]),
    tone=st.sampled_from([-0.5, 0.01, 0.125, 0.3]),
    levels=st.tuples(*[st.sampled_from([0.0, 1e-6, 1.0])] * 3),
    silent=st.sampled_from([0.0, 0.5, 0.99]),
    clipped=st.booleans(),
)
def test_odd_samples_prove_nothing(count, rate, width, tone, levels, silent, clipped):
    samples = levels[0] + levels[1] * np.exp(2j * np.pi * tone * np.arange(count))
    samples += levels[2] * noise(np.random.default_rng(count), count)
    samples[: int(silent * count)] = 0
    if clipped:
        samples = np.sign(samples.real) + 1j * np.sign(samples.imag)
    verdict = STANDARD.verify(Excerpt(unit_power(samples), rate, width * rate))
    assert (verdict.findings, verdict.stage) == ([], Stage.NO_SYNC)


@pytest.mark.parametrize("phy", PHYS)
def test_a_packet_cut_anywhere_proves_nothing(rng, phy):
    excerpt = received(rng, advertisement(rng, phy, 5), 20)
    for stop in np.linspace(0, 0.85 * len(excerpt.samples), 40).astype(int):
        assert not read(replace(excerpt, samples=excerpt.samples[:stop]))


@pytest.mark.parametrize("name", ["ble_02", "ble_03", "ble_04"])
def test_real_packets(captures, name):
    (signal,) = captures.truth[name]["signals"]
    excerpt = replace(whole_capture(captures, name), frequency_hz=None)
    (finding,) = STANDARD.verify(excerpt).findings
    assert signal["evidence"].items() <= finding.evidence.items()
    assert finding.offset_hz == pytest.approx(signal["offset_hz"], abs=5e3)


@pytest.mark.parametrize("name", ["ble_02", "ble_03"])
def test_real_packets_in_noise(captures, rng, name):
    capture = whole_capture(captures, name)
    waveform = Waveform(unit_power(capture.resampled(4e6, 0.0, 1.15e6)), 4e6, 1.05e6, {})
    excerpts = (received(rng, waveform, 7, 10e6, rng.uniform(-4e6, 4e6), 2e-4) for _ in range(40))
    assert sum(len(read(excerpt)) == 1 for excerpt in excerpts) >= 38


def test_no_other_capture_is_proved(captures):
    for name, truth in captures.truth.items():
        # Proprietary framing, too, has Bluetooth LE's modulation.
        if name == "ble_06" or all(signal["label"] != "ble" for signal in truth["signals"]):
            assert not read(whole_capture(captures, name)), name
