"""Where an NB-IoT anchor carrier's signals lie in a frame (TS 36.211 10.2)."""

import numpy as np

from ...arrays import Integers
from ..cellular.ofdm import BASE_SPACING_HZ, Numerology, centred
from ..cellular.reference import Pilots, free_elements, pilots

LABEL = "nbiot"
BANDWIDTH_HZ = 180e3
SUBCARRIERS = centred(12)  # each is half a spacing higher
NUMEROLOGY = Numerology(BASE_SPACING_HZ, 32)
RATE = NUMEROLOGY.rate
SLOT_SYMBOLS = 7
SYMBOLS = np.arange(3, 2 * SLOT_SYMBOLS)  # of the NPSS, NSSS and NPBCH; an LTE host has its control before them
NPSS_SUBFRAME = 5
NSSS_SUBFRAME = 9  # of even frames
PILOT_SUBFRAMES = (0, 4, 9)  # hold pilots in every mode, unless the NSSS is there
PILOT_SYMBOLS = (5, 6, 12, 13)
LTE_PILOT_SYMBOLS = (4, 7, 8, 11)  # of a host, after its control region
PORTS = (1, 2)


def narrowband_pilots(pci: int, port: int) -> Pilots:
    """Return the NRS (10.2.6)."""
    return pilots(pci, 1, SLOT_SYMBOLS, PILOT_SYMBOLS, (3, 0, 3, 0) if port else (0, 3, 0, 3))


def npbch_elements(pci: int) -> tuple[Integers, Integers]:
    """The NPBCH leaves room for two ports of NRS and four of LTE's pilots, in every mode (10.2.4.4)."""
    return free_elements(pci, len(SUBCARRIERS), range(SYMBOLS[0], SYMBOLS[-1] + 1), PILOT_SYMBOLS + LTE_PILOT_SYMBOLS)
