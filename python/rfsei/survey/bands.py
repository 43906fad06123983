"""The names of frequencies: 3GPP bands, and WiFi and Bluetooth LE channels."""

import csv
from dataclasses import dataclass
from functools import cache
from pathlib import Path

from ..standards.ble.link import CHANNEL_SPACING_HZ, LOWEST_CHANNEL_HZ, channel_at

# TS 36.104 V19.2.0 table 5.5-1, less the withdrawn and the broadcast bands; TS 38.104 V19.4.0 tables 5.2-1 and 5.2-2.
BAND_TABLE = Path(__file__).with_name("bands.csv")
BAND_PREFIXES = {"lte_dl": "B", "lte_ul": "B", "nbiot": "B", "nr_dl": "n", "nr_ul": "n"}
UPLINKS = ("lte_ul", "nr_ul")
TUNER_ERROR = 100e-6  # of an uncorrected RTL-SDR

# IEEE 802.11 annex E: a channel lies 5 MHz times its number above its band's starting frequency.
WIFI_RASTER_HZ = 5e6
WIFI_BANDS = (
    ("2.4 GHz", 2407e6, range(1, 14)),
    ("2.4 GHz", 2414e6, range(14, 15)),
    ("4.9 GHz", 4000e6, range(182, 197)),
    ("5 GHz", 5000e6, range(32, 185)),
    ("6 GHz", 5925e6, range(2, 3)),
    ("6 GHz", 5950e6, range(1, 234)),
)
WIFI_20_MHZ_CENTRES_HZ = (
    *(2407e6 + WIFI_RASTER_HZ * number for number in range(1, 14)),
    2484e6,
    *(5000e6 + WIFI_RASTER_HZ * number for number in (*range(36, 65, 4), *range(100, 145, 4), *range(149, 178, 4))),
    *(5950e6 + WIFI_RASTER_HZ * number for number in range(1, 234, 4)),
)
WIFI_OCCUPIED_HZ = 17.8e6  # of a 20 MHz channel
WIFI_TOLERANCE_HZ = 1e6
BLE_TOLERANCE_HZ = 0.5e6


@dataclass(frozen=True)
class _Link:
    band: str
    duplex: str
    is_uplink: bool
    low_hz: float
    high_hz: float


def bands(label: str, low_hz: float, high_hz: float, duplex: str | None = None) -> list[str]:
    """Return every 3GPP band that holds the carrier. Bands overlap, and only the cell's SIB1 says which it uses."""
    slack_hz = TUNER_ERROR * high_hz
    return [
        link.band
        for link in _links()
        if link.band[0] == BAND_PREFIXES.get(label)
        and link.is_uplink == (label in UPLINKS)
        and duplex in (None, link.duplex)
        and link.low_hz - slack_hz <= low_hz
        and high_hz <= link.high_hz + slack_hz
    ]


def wifi_channel(centre_hz: float) -> tuple[str, int] | None:
    """Return the band and the channel's number. A wide channel has the number of its centre."""
    for band, start_hz, numbers in WIFI_BANDS:
        number = round((centre_hz - start_hz) / WIFI_RASTER_HZ)
        if number in numbers and abs(centre_hz - start_hz - number * WIFI_RASTER_HZ) <= WIFI_TOLERANCE_HZ:
            return band, number
    return None


def ble_channel(centre_hz: float) -> int | None:
    error_hz = (centre_hz - LOWEST_CHANNEL_HZ + CHANNEL_SPACING_HZ / 2) % CHANNEL_SPACING_HZ - CHANNEL_SPACING_HZ / 2
    return channel_at(centre_hz) if abs(error_hz) <= BLE_TOLERANCE_HZ else None


def band_and_channel(label: str, low_hz: float, high_hz: float, duplex: str | None) -> tuple[str, int | None]:
    centre_hz = (low_hz + high_hz) / 2
    if label == "wifi":
        return wifi_channel(centre_hz) or ("", None)
    if label == "ble":
        channel = ble_channel(centre_hz)
        return "" if channel is None else "2.4 GHz", channel
    return " / ".join(bands(label, low_hz, high_hz, "fdd" if label == "nbiot" else duplex)), None


@cache
def _links() -> list[_Link]:
    return [
        _Link(row["name"], row["duplex"], link == "uplink", float(low) * 1e6, float(row[f"{link}_high_mhz"]) * 1e6)
        for row in csv.DictReader(BAND_TABLE.read_text(encoding="utf-8").splitlines())
        for link in ("uplink", "downlink")
        if (low := row[f"{link}_low_mhz"])
    ]
