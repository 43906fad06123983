"""The NB-IoT downlink, proved by its MIB-NB. See docs/standards/nbiot.md."""

from ..base import Standard
from .cell import LABEL
from .transmitter import draw
from .verifier import SEARCH

STANDARD = Standard(
    LABEL,
    "NB-IoT downlink",
    periodic=True,
    applies=SEARCH.applies,
    verify=SEARCH.verify,
    draw=draw,
    shares_carrier_with=("lte_dl", "nr_dl"),
    is_narrow=True,
    verify_at=SEARCH.read_carrier,
)
