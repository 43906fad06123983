"""The sample data of the Bluetooth Core specification, volume 6, part C. Bits are in the order they are sent."""

import numpy as np
import pytest
from scipy.ndimage import gaussian_filter1d

from gnuradio.rfsei.standards.base import Excerpt
from gnuradio.rfsei.standards.ble import STANDARD
from gnuradio.rfsei.standards.ble.link import ADVERTISING_ADDRESS, channel_at, make_body, whitening
from gnuradio.rfsei.standards.ble.phy import LE_1M, LE_CODED_S2, LE_CODED_S8, modulate


def bits(text):
    return np.array([int(digit) for digit in text if digit in "01"], np.uint8)


def patterns(text):
    return bits("".join({"0": "0011", "1": "1100"}.get(digit, "") for digit in text))


ADVERTISEMENT = bits(  # 4.2.1
    "01010101 01101011 01111101 10010001 01110001 00101001 00110011 01000111 10100001 10111111"
    "10111110 11000010 01110010 01011000 11100101 00110101 11110111 11110011 10100101"
)
DATA_PACKET = bits(  # 4.3.1
    "10101010 11010100 10011000 00010000 01010101 01100011 11011001 01001010"
    "10001100 11011011 01111101 10111001 10110010 00101111 10011000"
)
DATA_ADDRESS, DATA_SEED = 0xAA08192B, 0xC4C181
# 2.2: the encoder's output for the reference packet.
CODED_ADDRESS = "001101011101 001001111010 010110111001 000010111111 100010101000 1111"
CODED_BODY = (
    "0000000000000000 1101010011000000 0011101111001110 1111110101000010 0001000111111110"
    "0001110010000111 1111100001111100 0011011010000001 010011"
)


def gfsk(symbols, oversampling=8):
    """A modulator that shares nothing with the product's."""
    frequency = gaussian_filter1d(np.repeat(2.0 * symbols - 1, oversampling), 0.265 * oversampling, mode="constant")
    return np.exp(0.5j * np.pi / oversampling * (np.cumsum(frequency) - frequency / 2)).astype(np.complex64)


@pytest.mark.parametrize(
    ("channel", "sequence"),
    [
        (0, "00000010 01001101 00111101 11000011 11111000 11101100 01010010 11111010"),
        (37, "10110001 01001011 11101010 10000101 10111100 11100101 01100110 00001101"),
        (38, "01101011 10100011 00100010 00000100 10011010 01111011 10000111 11110001"),
        (39, "11111000 11101100 01010010 11111010 10100001 01101111 00111001 01011001"),
    ],
)
def test_whitening(channel, sequence):
    np.testing.assert_array_equal(whitening(channel)[:64], bits(sequence))


def test_channels_lie_where_the_specification_puts_them():
    megahertz = [2400, 2402, 2404, 2424, 2426, 2428, 2478, 2480, 2482]
    assert [channel_at(each * 1e6 + 150e3) for each in megahertz] == [None, 37, 0, 10, 38, 11, 36, 39, None]


def test_crc():
    body = make_body(bytes.fromhex("0003424c45"), None)
    assert np.packbits(body[-24:], bitorder="little").tobytes() == bytes.fromhex("290ace")


def test_complete_packets():
    advertisement = make_body(bytes.fromhex("4209a6a5a4a3a2c1010203"), 38)
    np.testing.assert_array_equal(LE_1M.symbols(ADVERTISING_ADDRESS, advertisement), ADVERTISEMENT)
    data = make_body(bytes.fromhex("16050102030405"), 16, DATA_SEED)
    np.testing.assert_array_equal(LE_1M.symbols(DATA_ADDRESS, data), DATA_PACKET)


@pytest.mark.parametrize(
    ("phy", "indicator", "body", "duration_s"),
    [
        (LE_CODED_S2, "0101 001100", bits(CODED_BODY), 510e-6),
        (LE_CODED_S8, "1011 110000", patterns(CODED_BODY), 912e-6),
    ],
)
def test_coded_reference_packet(phy, indicator, body, duration_s):
    symbols = phy.symbols(ADVERTISING_ADDRESS, make_body(bytes.fromhex("0003424c45"), None))
    expected = np.concatenate([bits("00111100" * 10), patterns(CODED_ADDRESS + indicator), body])
    np.testing.assert_array_equal(symbols, expected)
    assert phy.duration_s(64) == pytest.approx(duration_s)


def test_modulator_agrees_with_a_filtered_square_wave():
    ratio = modulate(ADVERTISEMENT, 8, delay=-0.5) / gfsk(ADVERTISEMENT)
    np.testing.assert_allclose(ratio, ratio.mean(), atol=0.02)


def test_sample_advertisement_is_proved():
    (finding,) = STANDARD.verify(Excerpt(gfsk(ADVERTISEMENT), 8e6, 1.1e6)).findings
    assert finding.evidence == {"phy": "1m", "rate_mbps": 1.0, "pdu": "ADV_NONCONN_IND", "length": 9, "channel": 38}


def test_sample_data_packet_is_claimed():
    verdict = STANDARD.verify(Excerpt(gfsk(DATA_PACKET), 8e6, 1.1e6))
    (claim,) = verdict.claims
    assert not verdict.findings
    assert claim.key == (DATA_ADDRESS, DATA_SEED)
    assert claim.finding.evidence == {"phy": "1m", "rate_mbps": 1.0, "pdu": "DATA", "length": 5, "channel": 16}
