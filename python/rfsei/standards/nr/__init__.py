"""The 5G NR downlink, proved by the CRC of its broadcast channel."""

from ..base import Standard
from .cells import LABEL
from .membership import is_more_of_carrier
from .transmitter import draw
from .verifier import applies, verify, verify_at

STANDARD = Standard(
    label=LABEL,
    name="5G NR downlink",
    periodic=True,
    applies=applies,
    verify=verify,
    draw=draw,
    verify_at=verify_at,
    shares_carrier_with=("lte_dl", "nbiot"),
    is_more_of_carrier=is_more_of_carrier,
)
