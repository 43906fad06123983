"""The worked examples and tables of IEEE 802.11."""

import numpy as np
import pytest

from gnuradio.rfsei.native import kernels
from gnuradio.rfsei.standards.coding.bits import from_bits
from gnuradio.rfsei.standards.wifi import dsss_transmitter, fields, ofdm, ofdm_transmitter, receiver

# Annex G of 802.11a-1999: the frame, and samples of its packet in thousandths (table G.24).
FRAME = (
    bytes.fromhex("0402002e006008cd37a60020d6013cf1006008ad3baf0000")
    + b"Joy, bright spark of divinity,\nDaughter of Elysium,\nFire-insired we trea"
    + bytes.fromhex("da5799ed")
)
SCRAMBLER_BITS = 0b0110110
EVERY_80TH_FROM_7 = "-132+2j -132+2j -122+17j 53-4j 136-105j 173-140j 117+33j 42-65j -34+46j 19+72j 105-20j"
EVERY_40TH = (
    "23+23j 46+46j 46+46j 46+46j -55+23j 98-26j 62+62j -35-151j 109 -35+44j -139+50j -6j -58+16j -78-5j 1+11j "
    "-81+51j 85-65j 158-24j -26-21j 102+1j 39-90j -15+2j -6+5j"
)


def bits(text):
    return np.array([int(digit) for digit in text.replace(" ", "")], np.uint8)


def numbers(text):
    return np.array([complex(number) for number in text.split()])


def test_the_example_packet_is_reproduced():
    sections = ofdm_transmitter.legacy_sections(FRAME, 36, SCRAMBLER_BITS)
    thousandths = ofdm_transmitter.synthesise(sections, 20, oversampling=1) * 1000 / 64
    assert len(thousandths) == 881
    np.testing.assert_allclose(thousandths[7::80], numbers(EVERY_80TH_FROM_7), atol=0.75)
    np.testing.assert_allclose(thousandths[::40], numbers(EVERY_40TH), atol=0.75)


def test_the_example_frame_is_decoded():
    symbols = ofdm_transmitter.legacy_sections(FRAME, 36, SCRAMBLER_BITS)[-1].spectra
    assert receiver.frame_decoder(ofdm.MODES[36]).decode_frame(symbols[1:], np.ones(64), len(FRAME)) == FRAME


def test_the_example_signal_field():
    field = fields.L_SIG.pack(rate=ofdm.RATE_CODES[36], length=100)
    np.testing.assert_array_equal(field, bits("1011 0 001001100000 0 000000"))
    interleaved = bits("100101001101000000010100100000110010010010010100")
    np.testing.assert_array_equal(fields.L_CARRIAGE.modulate(field)[0], 2.0 * interleaved - 1)


def test_the_scrambler_sequence():
    start = bits("00001110 11110010 11001001 00000010 00100110 00101110 10110110 00001100")
    np.testing.assert_array_equal(ofdm.POLARITIES[:64], 1 - 2.0 * start)


@pytest.mark.parametrize(
    ("word", "check"),
    [
        ("1111 0001 0010 0110 0000 0000 1110 0000 00", "1010 1000"),  # HT-SIG
        ("1101 1100 0000 0010 0000 0110 0000 0000 0010 0110 10", "0111"),  # HE-SIG-A
    ],
)
def test_the_example_signal_crcs(word, check):
    word, check = bits(word), bits(check)
    assert kernels.wifi_check_bits(from_bits(word, "lsb"), len(word), len(check)) == from_bits(check, "lsb")


def test_the_example_dsss_header():
    expected = bits("0101 0000 0000 0000 0000 0011 0000 0000 0101 1011 0101 0111")
    np.testing.assert_array_equal(dsss_transmitter.header(24, 1), expected)


@pytest.mark.parametrize(
    ("length", "duration_us", "extension"), [(1023, 744, 0), (1024, 745, 0), (1025, 746, 0), (1026, 747, 1)]
)
def test_the_example_cck_lengths(length, duration_us, extension):
    header = dsss_transmitter.header(length, 11)
    assert (from_bits(header[16:32], "lsb"), header[15]) == (duration_us, extension)


@pytest.mark.parametrize(
    ("data", "chips"),
    [
        ("00", "1j 1 1j -1 1j 1 -1j 1"),
        ("01", "-1j -1 -1j 1 1j 1 -1j 1"),
        ("10", "-1j 1 -1j -1 -1j 1 1j 1"),
        ("11", "1j -1 1j 1 -1j 1 1j 1"),
    ],
)
def test_the_cck_table_for_5_5_mbps(data, chips):
    np.testing.assert_array_equal(dsss_transmitter.cck(bits("00" + data).astype(int), 5.5, 0), numbers(chips))
