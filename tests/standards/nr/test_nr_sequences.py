import numpy as np
import py3gpp
import pytest
from py3gpp.configs.nrCarrierConfig import nrCarrierConfig
from py3gpp.configs.nrPDSCHConfig import nrPDSCHConfig

from gnuradio.rfsei.standards.coding.bits import to_bits
from gnuradio.rfsei.standards.nr import bch, ssb
from gnuradio.rfsei.standards.nr.carrier import Carrier


@pytest.mark.parametrize(("pci", "index"), [(0, 0), (337, 3), (502, 5), (1007, 7)])
def test_a_block_matches_py3gpp(rng, pci, index):
    bits = rng.integers(2, size=ssb.PBCH_BITS, dtype=np.uint8)
    expected = np.zeros(ssb.SYMBOLS * ssb.WIDTH, complex)
    expected[py3gpp.nrPSSIndices()] = py3gpp.nrPSS(pci)
    expected[py3gpp.nrSSSIndices()] = py3gpp.nrSSS(pci)
    expected[py3gpp.nrPBCHDMRSIndices(pci)] = py3gpp.nrPBCHDMRS(pci, index)
    expected[py3gpp.nrPBCHIndices(pci)] = py3gpp.nrPBCH(pci, index, bits)
    assert np.allclose(ssb.compose(pci, index, bits ^ ssb.scrambling(pci)[index]).ravel(), expected, atol=1e-6)


@pytest.mark.parametrize("max_blocks", [4, 8, 64])
@pytest.mark.parametrize(("pci", "sfn", "half_frame"), [(0, 0, 0), (321, 10, 1), (77, 613, 0), (1007, 1023, 1)])
def test_the_broadcast_channel_matches_py3gpp(rng, pci, sfn, half_frame, max_blocks):
    mib = sfn >> 4 << 17 | int(rng.integers(1 << 17))
    expected = py3gpp.nrBCH(to_bits(mib, 24), sfn, half_frame, max_blocks, 0, pci)
    broadcast = bch.Broadcast(sfn, half_frame, mib)
    assert np.array_equal(bch.encode(broadcast, pci, max_blocks), expected)
    assert bch.decode(1.0 - 2 * expected, pci, max_blocks) == broadcast


def test_noise_and_silence_fail_the_crc(rng):
    assert not any(bch.decode(soft, 1, 8) for soft in [np.zeros(864), *rng.standard_normal((200, 864))])


def test_the_data_pilots_match_py3gpp():
    carrier, data = nrCarrierConfig(), nrPDSCHConfig()
    carrier.NSlot, data.NSizeBWP, data.PRBSet, data.DMRS.NIDNSCID = 3, 25, list(range(25)), 77
    data.DMRS.DMRSAdditionalPosition = 1
    pilots = Carrier(15_000, 25, 1e9).pilots(3, np.array([2, 11]), 77)
    assert np.allclose(pilots.ravel(), py3gpp.nrPDSCHDMRS(data, carrier), atol=1e-6)
