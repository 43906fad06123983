"""The sentences that open the report."""

from typing import Any

import pandas as pd

from ..display.text import name_of, scaled
from ..record import UNKNOWN
from ..reports.wording import counted
from .baseline import CHANGES, gain_step_db
from .grouping import FINEST_HZ
from .site import Site
from .wording import duration, moment, percent

MOST_NAMED = 5
HIGHEST_DBFS = 20.0


def findings(site: Site, signals: pd.DataFrame) -> list[str]:
    named, unknown = signals[signals.label != UNKNOWN], signals[signals.label == UNKNOWN]
    sentences = [_inventory(named)]
    packets = named[named.pci.isna() & (named.place == 0) & (named.occupancy > 0) & (named.observed_s > 0.1)]
    if len(packets):
        busiest = packets.loc[packets.occupancy.idxmax()]
        share = f"{'at most ' * bool(busiest.is_estimate)}{percent(busiest.occupancy)}%"
        sentences.append(f"The busiest channel is {busiest.title}, on the air for {share} of the time observed.")
    if len(unknown):
        periodic = int(unknown.period_s.notna().sum())
        once = int((unknown.records == 1).sum())
        repeating = f", {periodic} with a regular period" * (periodic > 0) + f", {once} seen only once" * (once > 0)
        sentences.append(f"{counted(len(unknown), 'signal')} stayed unknown{repeating}.")
    if len(site.artefacts):
        sentences.append(f"Set apart as likely made by the receiver: {counted(len(site.artefacts), 'signal')}.")
    return sentences


def changes(signals: pd.DataFrame) -> list[str]:
    sentences = []
    for change in CHANGES:
        rows = signals[signals.change == change].sort_values("power_dbfs", ascending=False)
        if len(rows):
            more = f"; and {len(rows) - MOST_NAMED} more" * (len(rows) > MOST_NAMED)
            sentences.append(f"{change.capitalize()}: {'; '.join(map(_change, rows[:MOST_NAMED].itertuples()))}{more}.")
    if signals.change.str.startswith("not covered").all() and len(signals):
        return ["The baseline covers none of these signals' frequencies, so nothing can be compared."]
    return sentences or ["Nothing is new, gone, stronger or weaker."]


def cautions(site: Site, baseline: Site | None) -> list[str]:
    """What the reader must know before trusting the numbers."""
    logs, sentences = site.logs, []
    if any("simulated" in setting.radio.lower() for setting in logs.settings):
        sentences.append("The radio was simulated. None of these signals is real.")
    if lost := logs.counts["dropped"] + logs.counts["short"]:
        sentences.append(
            f"{counted(lost, 'dwell')} came to nothing or fell short. Lost time is not counted as silence."
        )
    if overdriven := int((site.signals.clipped > 0).sum()):
        sentences.append(
            f"The receiver was overdriven during {counted(overdriven, 'signal')}, marked *. "
            "That adds false signals and hides weak ones."
        )
    if len({(setting.radio, setting.gain_db) for setting in logs.settings}) + logs.counts["recordings"] > 1:
        sentences.append("These logs may come from different receivers or gains, so their levels cannot be compared.")
    if (site.signals.power_dbfs > HIGHEST_DBFS).any():
        sentences.append(
            "Some levels are far above 0 dBFS, so their recordings' samples are not scaled to a full scale of 1."
        )
    if site.finest_hz > FINEST_HZ:
        sentences.append(
            f"There are so many unknown signals that those within {scaled(site.finest_hz, 'Hz')} are joined."
        )
    if baseline and {one.radio for one in logs.settings} != {one.radio for one in baseline.logs.settings}:
        sentences.append("The baseline may come from another receiver, so a change of level may not be on the air.")
    if baseline and (step_db := gain_step_db(site, baseline)):
        sentences.append(
            f"The gain was {step_db:+g} dB from the baseline's. Levels are compared less that, "
            "but weak signals may come and go with it."
        )
    return sentences + logs.warnings + (baseline.logs.warnings if baseline else [])


def facts(site: Site) -> list[tuple[str, str]]:
    logs, seen, (low, high) = site.logs, site.logs.observations, site.coverage.spans()
    spans = [f"{bottom / 1e6:.6g} to {top / 1e6:.6g}" for bottom, top in zip(low, high, strict=True)]
    if len(spans) > MOST_NAMED:
        spans = [f"{len(spans)} stretches from {low[0] / 1e6:.0f} to {high[-1] / 1e6:.0f}"]
    dwells = logs.counts["ok"] + logs.counts["short"] + logs.counts["dropped"]
    extent = [counted(logs.sweeps, "sweep"), counted(dwells, "dwell")] * (dwells > 0)
    extent += [counted(logs.counts["recordings"], "recording")] * (logs.counts["recordings"] > 0)
    extent.append(counted(seen.record_count, "record"))
    period = f"{moment(seen.first)} to {moment(seen.last)} UTC" if seen.first <= seen.last else ""
    lines = [
        ("Frequencies", f"{', '.join(spans)} MHz" if spans else "not stated"),
        ("Time", ", and ".join(filter(None, (period, "recordings with no date" * bool(seen.undated)))) or "none"),
        (
            "Observed",
            f"{duration(site.coverage.seconds.by_time.sum())} in all: {', '.join(extent)}",
        ),
    ]
    for radio, rate, gain, dwell_s in list(logs.settings)[:MOST_NAMED]:
        gain_text = "automatic or unstated gain" if gain is None else f"{gain:g} dB gain"
        lines.append(("Receiver", f"{radio}, {scaled(rate, 'S/s', 5)}, {gain_text}, dwells of {scaled(dwell_s, 's')}"))
    return [*lines, ("Logs", ", ".join(logs.names))]


def _change(row: Any) -> str:
    details = [f"{scaled(row.width_hz, 'Hz')} wide"] * (row.label == UNKNOWN)
    if pd.notna(row.period_s):
        details.append(f"every {scaled(row.period_s, 's')}")
    details.append(f"{row.change_db:+.0f} dB" if pd.notna(row.change_db) else f"{row.power_dbfs:.0f} dBFS")
    return f"{row.title} ({', '.join(details)})"


def _inventory(named: pd.DataFrame) -> str:
    parts = []
    for label, rows in named.groupby("label", sort=False):
        is_cell = rows.pci.notna().all()
        parts.append(f"{name_of(label)}, {counted(len(rows), 'cell' if is_cell else 'channel')}")
    verb = "Named, some with no proof" if (named.best_proof == "none").any() else "Proved"
    return f"{verb}: {'; '.join(parts)}." if parts else "No cell or channel was proved."
