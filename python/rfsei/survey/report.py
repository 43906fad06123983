"""The site report: one offline page and a spreadsheet."""

from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path

import numpy as np
import pandas as pd

from ..files import PathLike
from ..record import UNKNOWN
from ..reports.folder import check_folder, write_folder
from ..reports.page import render_page
from ..reports.spreadsheet import csv_bytes
from . import figures, summary
from .baseline import CHANGES, LEVEL_CHANGE_DB, compare
from .site import Site, read_site
from .tables import spreadsheet, table, with_names
from .wording import moment

PAGE, SPREADSHEET = "report.html", "signals.csv"
TEMPLATE = Path(__file__).with_name("templates") / "site.html"
MOST_UNKNOWN, MOST_MINOR = 30, 20
DAY_S = 86400

PLACE = ["Centre (MHz)", "Width"]
MEASURED = ["Level (dBFS)", "Bearing (°)", "Occupancy (%)", "95% interval", "Observed", "Seen in looks"]
MEASURED += ["First seen", "Last seen", "Recording"]
NAMED = ["Standard", *PLACE, "Band", "Proof", "Evidence", "Emitters", *MEASURED]
UNNAMED = [*PLACE, "Length", "Period", "Records", "Evidence", "Emitters", *MEASURED]
CHANGED = ["Change", "Standard", *PLACE, "Band", "Evidence", "Period", *MEASURED]
MADE = ["Seen at (MHz)", "Width", "Level (dBFS)", "Records", "Why", "Recording"]


@dataclass(frozen=True, eq=False)
class Report:
    page: Path
    table: pd.DataFrame  # as in the spreadsheet
    findings: list[str]
    cautions: list[str]


def write_report(
    logs: Sequence[PathLike],
    folder: PathLike,
    *,
    baseline: Sequence[PathLike] = (),
    title: str = "Spectrum survey",
    overwrite: bool = False,
) -> Report:
    check_folder(folder, (PAGE, SPREADSHEET), overwrite=overwrite)
    site, earlier = read_site(logs), read_site(baseline) if baseline else None
    rows = compare(site, earlier) if earlier else site.signals.assign(change="", change_db=np.nan, is_past=False)
    rows, artefacts = with_names(rows), with_names(site.artefacts.assign(pci=np.nan))
    findings = (summary.changes(rows) if earlier else []) + summary.findings(site, rows[~rows.is_past])
    cautions = summary.cautions(site, earlier)
    page = render_page(
        TEMPLATE, title, findings=findings, cautions=cautions, **_contents(site, earlier, rows, artefacts)
    )
    sheet = spreadsheet(rows, artefacts)
    write_folder(
        folder,
        {PAGE: page.encode(errors="replace"), SPREADSHEET: csv_bytes(sheet, float_format="%.12g")},
        overwrite=overwrite,
    )
    return Report(Path(folder, PAGE), sheet, findings, cautions)


def _contents(site: Site, earlier: Site | None, rows: pd.DataFrame, artefacts: pd.DataFrame) -> dict[str, object]:
    clock = site.coverage.clock
    is_one_day = clock.last - clock.first < DAY_S  # and the page's head gives the date
    rows = rows.assign(time_form=np.where(rows.is_past | (not is_one_day), "%Y-%m-%d %H:%M", "%H:%M:%S"))
    present, panels = rows[~rows.is_past], figures.panels_of(site)
    is_placed, is_unknown = present.place == 0, present.label == UNKNOWN
    changed = pd.concat([rows[rows.change == change] for change in CHANGES])
    return {
        "facts": summary.facts(site),
        "baseline": earlier and summary.facts(earlier),
        "level_change_db": LEVEL_CHANGE_DB,
        "changed": table(changed, CHANGED),
        "doubtful": table(rows[~rows.change.isin(("", *CHANGES))], CHANGED, MOST_MINOR),
        "spectrum": figures.spectrum(present, panels) if is_placed.any() else None,
        "waterfall": figures.waterfall(site, panels) if panels and site.coverage.clock.is_dated else None,
        "strips": figures.strips(site, present) if len(present) else None,
        "named": table(present[is_placed & ~is_unknown], NAMED),
        "unknown": table(present[is_placed & is_unknown], UNNAMED, MOST_UNKNOWN),
        "unplaced": table(present[~is_placed], ["Recording", *NAMED[:-1]], MOST_UNKNOWN),
        "made": table(artefacts, MADE, MOST_MINOR),
        "outages": [[moment(out.first), moment(out.last), out.dwells, out.reason] for out in site.logs.outages],
        "outage_count": site.logs.counts["outages"],
        "pieces": site.pieces,
        "is_survey": bool(site.logs.settings),
        "has_estimates": bool(present.is_estimate.any()),
        "narrowest_hz": site.coverage.views.query("role == 0").view_hz.min(),
        "spreadsheet": SPREADSHEET,
    }
