"""The LTE downlink, proved by its MIB. See docs/standards/lte.md."""

from ..base import Standard
from .cell import LABEL
from .transmitter import draw
from .verifier import SEARCH

STANDARD = Standard(
    LABEL,
    "LTE downlink",
    periodic=True,
    applies=SEARCH.applies,
    verify=SEARCH.verify,
    draw=draw,
    shares_carrier_with=("nbiot", "nr_dl"),
    verify_at=SEARCH.read_carrier,
)
