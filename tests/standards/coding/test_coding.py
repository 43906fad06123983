import binascii
import zlib

import numpy as np
import py3gpp
import pytest

from gnuradio.rfsei.standards.coding.bits import from_bits, to_bits
from gnuradio.rfsei.standards.coding.convolutional import ConvolutionalCode
from gnuradio.rfsei.standards.coding.crc import Crc
from gnuradio.rfsei.standards.coding.gold import gold

GENERATORS = [(0o133, 0o171), (0o133, 0o171, 0o165)]


@pytest.mark.parametrize("size", [0, 1, 9, 300])
def test_crc_matches_the_standard_library(rng, size):
    message = rng.bytes(size)
    octets = np.frombuffer(message, np.uint8)
    assert from_bits(Crc(16, 0x1021).parity(np.unpackbits(octets))) == binascii.crc_hqx(message, 0)
    parity = Crc(32, 0x04C11DB7, 0xFFFFFFFF).parity(np.unpackbits(octets, bitorder="little"))
    assert from_bits(1 - parity, "lsb") == zlib.crc32(message)


def test_syndrome_is_the_mask_on_the_parity(rng):
    crc = Crc(16, 0x1021)
    blocks = crc.attach(rng.integers(2, size=(2, 24), dtype=np.uint8))
    blocks[1, -16:] ^= to_bits(0x5555, 16)
    assert [from_bits(row) for row in crc.syndrome(blocks)] == [0, 0x5555]


def test_gold_matches_py3gpp():
    seeds = np.array([0, 1, 503, 2**31 - 1])
    np.testing.assert_array_equal(gold(seeds, 700), [py3gpp.nrPRBS(int(seed), 700) for seed in seeds])


@pytest.mark.parametrize("generators", GENERATORS)
def test_viterbi_finds_what_an_exhaustive_search_finds(rng, generators):
    code = ConvolutionalCode(7, generators)
    messages = np.array([np.pad(to_bits(value, 9), (0, 6)) for value in range(512)])
    signs = 1.0 - 2 * np.array([code.encode(message) for message in messages])
    largest = 1100 // len(generators)  # values up to this are not rounded
    soft = np.rint(rng.normal(0, largest / 2, (40, signs.shape[1]))).clip(-largest, largest)
    soft[:, 0] = largest
    for row in soft:
        assert row @ (1.0 - 2 * code.encode(np.array(code.decoder.decode(row, False)))) == (signs @ row).max()


def test_tail_biting_blocks_survive_noise(rng):
    code = ConvolutionalCode(7, GENERATORS[1])
    messages = rng.integers(2, size=(50, 40), dtype=np.uint8)
    signs = 1.0 - 2 * np.array([code.encode(message, tail_biting=True) for message in messages])
    soft = signs + 0.7 * rng.standard_normal(signs.shape)
    np.testing.assert_array_equal([code.decoder.decode(row, True) for row in soft], messages)
