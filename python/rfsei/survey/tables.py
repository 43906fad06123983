"""The signals as a spreadsheet, and as the page's tables."""

from collections.abc import Callable
from dataclasses import dataclass
from pathlib import PurePath
from typing import Any

import numpy as np
import pandas as pd

from ..display.text import name_of, scaled
from ..record import UNKNOWN
from .bands import band_and_channel
from .wording import duration, megahertz, moment, percent

MOST_ROWS = 400
LONGEST_NAME = 60
ALIASING_SHARE = 0.45  # of the rate, from the tuned frequency
ISO = "%Y-%m-%dT%H:%M:%S.%fZ"


@dataclass(frozen=True)
class Table:
    headings: list[str]
    rows: list[list[str]]
    numeric: list[str]
    left_out: int


def with_names(rows: pd.DataFrame) -> pd.DataFrame:
    """Add what people call each signal: its band, its channel and a title."""
    rows = rows.assign(recordings=[names if isinstance(names, list) else [] for names in rows.recordings])
    names = [
        band_and_channel(row.label, row.low_hz, row.high_hz, row.duplex if isinstance(row.duplex, str) else None)
        if row.place == 0 and row.label != UNKNOWN
        else ("", None)
        for row in rows.itertuples()
    ]
    rows = rows.assign(band=[band for band, _ in names], channel=pd.array([channel for _, channel in names], "Int64"))
    return rows.assign(title=[_title(row) for row in rows.itertuples()])


def spreadsheet(signals: pd.DataFrame, artefacts: pd.DataFrame) -> pd.DataFrame:
    made = artefacts.assign(receiver_made=[_cause(row) for row in artefacts.itertuples()])
    made = made.assign(low_hz=made.lowest_hz, high_hz=made.highest_hz, centre_hz=np.nan)
    rows = pd.concat([signals, made], ignore_index=True)
    is_placed = rows.place == 0
    columns = {
        "change": rows.change,
        "label": rows.label,
        "proof": rows.best_proof.str.lower().replace("none", "") if len(signals) else None,
        "frequency_hz": rows.centre_hz.where(is_placed).round(),
        "bandwidth_hz": rows.width_hz.round(),
        "low_hz": rows.low_hz.where(is_placed).round(),
        "high_hz": rows.high_hz.where(is_placed).round(),
        "band": rows.band,
        "channel": rows.channel,
        "pci": rows.pci.astype(float),
        "evidence": pd.Series([_evidence(row) for row in signals.itertuples()], dtype=object),
        "emitters": rows.emitters,
        "period_s": rows.period_s.astype(float).round(6),
        "first_seen": [moment(time, ISO) for time in rows["first"]],
        "last_seen": [moment(time, ISO) for time in rows["last"]],
        **{
            name: rows[name].astype(float).round(1)
            for name in ("power_dbfs", "peak_dbfs", "change_db", "snr_db", "azimuth_deg", "azimuth_spread_deg")
        },
        **{
            name: rows[name].astype(float).round(8)
            for name in ("occupancy", "occupancy_low", "occupancy_high", "observed_s")
        },
        "azimuth_is_uncalibrated": rows.is_uncalibrated.where(rows.bearings > 0),
        "observed_is_estimate": rows.is_estimate,
        **{name: rows[name] for name in ("looks", "looks_seen", "records", "clipped", "receiver_made")},
        "recordings": ["; ".join(paths) for paths in rows.recordings],
        "offset_hz": rows.centre_hz.where(~is_placed).round(),
    }
    return pd.DataFrame(columns)


def table(rows: pd.DataFrame, headings: list[str], most: int = MOST_ROWS) -> Table:
    """Keep the rows that were longest on the air, in their order, and the columns that hold anything."""
    shown = rows[rows.airtime_s.rank(method="first", ascending=False) <= most]
    tuples = list(shown.itertuples())
    columns = {heading: list(map(COLUMNS[heading], tuples)) for heading in headings}
    columns = {heading: cells for heading, cells in columns.items() if any(cells)}
    return Table(
        list(columns), [list(row) for row in zip(*columns.values(), strict=True)], NUMERIC, len(rows) - len(shown)
    )


def _title(row: Any) -> str:
    detail = f" PCI {row.pci:g}" if pd.notna(row.pci) else f" ch {row.channel}" if pd.notna(row.channel) else ""
    where = f"{megahertz(row.centre_hz)} MHz" if row.place == 0 else f"in {_short(row.recordings) or 'a stream'}"
    return f"{name_of(row.label)}{detail}, {where}"


def _short(recordings: list[str]) -> str:
    return ", ".join(name_of(PurePath(path).name.removesuffix(".sigmf-meta"))[:LONGEST_NAME] for path in recordings)


def _evidence(row: Any) -> str:
    """A survey leaves out what lies in its radio's roll-off, but a recording has no other view of it."""
    offset_hz = row.centre_hz - row.tuned_low_hz
    is_at_edge = row.tuned_low_hz == row.tuned_high_hz and abs(offset_hz) > ALIASING_SHARE * row.view_hz
    if row.is_sampled or not is_at_edge or row.label == UNKNOWN:
        return row.evidence
    alias = megahertz(row.centre_hz - np.sign(offset_hz) * row.view_hz, row.place != 0)
    return f"{row.evidence}; at the edge, may be an alias of {alias} MHz"


def _cause(row: Any) -> str:
    if pd.notna(row.spur_hz):
        return f"spur: stays {megahertz(row.spur_hz, True)} MHz from the tuned frequency"
    if pd.notna(row.mirrors_hz):
        return f"image: mirrors the signal at {megahertz(row.mirrors_hz, row.place != 0)} MHz"
    return f"alias or mixing product: comes only when tuned to {megahertz(row.tuned_low_hz)} MHz"


def _occupancy(row: Any) -> str:
    return (
        "≤ " * bool(row.is_estimate and (pd.isna(row.pci) or row.occupancy < 0.995)) + percent(row.occupancy)
        if pd.notna(row.occupancy)
        else ""
    )


def _bearing(row: Any) -> str:
    if pd.isna(row.azimuth_deg):
        return "several" * (row.bearings > 0)
    spread = f"\N{NO-BREAK SPACE}±{row.azimuth_spread_deg:.0f}" * (row.azimuth_spread_deg >= 1)
    return f"{'~' * row.is_uncalibrated}{row.azimuth_deg:+z.0f}{spread}"


def _extent(row: Any) -> str:
    if row.highest_hz - row.lowest_hz < 2 * row.width_hz:
        return megahertz(row.centre_hz, row.place != 0)
    return " to ".join(megahertz(edge, row.place != 0) for edge in (row.lowest_hz, row.highest_hz))


def _if_known(value: float, text: Callable[[float], str]) -> str:
    return text(value) if pd.notna(value) else ""


COLUMNS: dict[str, Callable[[Any], str]] = {
    "Change": lambda row: (
        row.change + (f" by {abs(row.change_db):.0f} dB" if row.change in ("stronger", "weaker") else "")
    ),
    "Recording": lambda row: _short(row.recordings),
    "Standard": lambda row: name_of(row.label),
    "Centre (MHz)": lambda row: megahertz(row.centre_hz, row.place != 0),
    "Seen at (MHz)": _extent,
    "Width": lambda row: scaled(row.width_hz, "Hz"),
    "Band": lambda row: ", ".join(
        filter(None, (row.band.replace(" / ", "/"), _if_known(row.channel, "ch\N{NO-BREAK SPACE}{}".format)))
    ),
    "Proof": lambda row: row.best_proof,
    "Evidence": _evidence,
    "Emitters": lambda row: row.emitters,
    "Period": lambda row: _if_known(row.period_s, lambda period_s: scaled(period_s, "s")),
    "Length": lambda row: "steady" if row.occupancy > 0.9 else scaled(row.airtime_s / row.records, "s"),
    "Level (dBFS)": lambda row: f"{row.power_dbfs:.1f}" + "*" * bool(row.clipped),
    "Bearing (°)": _bearing,
    "Occupancy (%)": _occupancy,
    "95% interval": lambda row: _if_known(
        row.occupancy_low, lambda low: f"{percent(low)} to {percent(row.occupancy_high)}"
    ),
    "Observed": lambda row: _if_known(row.observed_s or np.nan, duration),
    "Seen in looks": lambda row: f"{row.looks_seen:,.0f} of {row.looks:,.0f}" * (row.looks > 0),
    "Records": lambda row: f"{row.records:,.0f}",
    "First seen": lambda row: moment(row.first, row.time_form),
    "Last seen": lambda row: moment(row.last, row.time_form),
    "Why": _cause,
}
NUMERIC = [heading for heading in COLUMNS if heading.endswith(")")]
NUMERIC += [
    "Width",
    "Period",
    "Length",
    "95% interval",
    "Observed",
    "Seen in looks",
    "Records",
    "First seen",
    "Last seen",
]
