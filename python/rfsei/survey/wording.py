"""Signals in words."""

from collections import Counter, defaultdict
from datetime import UTC, datetime

import numpy as np
import pandas as pd

from ..display.text import name_of, scaled
from ..record import UNKNOWN
from .observations import Kind

MOST_WORDS = 4
USUAL_SHARE = 0.5
WIFI_FORMATS = {"dsss": "802.11b", "legacy": "802.11a/g", "ht": "802.11n", "vht": "802.11ac", "he": "802.11ax"}
PHYS = {"1m": "LE 1M", "2m": "LE 2M", "coded": "LE Coded"}
PROOFS = {"crc": "CRC", "sync": "sync", None: "none"}


def evidence_of(counts: pd.DataFrame, kinds: pd.DataFrame, labels: pd.Series) -> pd.DataFrame:
    """Sum up what each row's records say. `counts` holds the number of records of each row and kind."""
    said: defaultdict[int, Counter[Kind]] = defaultdict(Counter)
    words = [Kind(*kind) for kind in kinds.to_numpy().tolist()]
    for row, kind, records in counts.to_numpy().tolist():
        said[row][words[kind]] = records
    rows = [_unknown(said[row]) if label == UNKNOWN else _named(said[row]) for row, label in labels.items()]
    return pd.DataFrame(rows, labels.index, ["best_proof", "evidence", "duplex"]).assign(
        emitters=[
            ", ".join(name for name in _commonest(said[row], "emitter") if name != UNKNOWN) for row in labels.index
        ],
        is_uncalibrated=[any(kind.calibrated == 0 for kind in said[row]) for row in labels.index],
        recordings=[_commonest(said[row], "recording") for row in labels.index],
    )


def _named(said: Counter[Kind]) -> tuple[str, str, str | None]:
    usual = said.most_common(1)[0][0]
    phrases = [
        usual.pci is not None and f"PCI {usual.pci:g}",
        usual.pci is not None and usual.n_rb and f"{usual.n_rb:g} RB",
        usual.duplex and usual.duplex.upper(),
        usual.scs_hz and f"{usual.scs_hz / 1e3:g} kHz subcarriers",
        usual.operation_mode and usual.operation_mode.replace("_", " ").replace("pci", "PCI"),
        *(WIFI_FORMATS.get(name, name) for name in _commonest(said, "format")),
        usual.label == "wifi" and usual.proof and f"{usual.width_mhz or 20:g} MHz",
        *(PHYS.get(name, name) for name in _commonest(said, "phy")),
    ]
    proof = next(text for name, text in PROOFS.items() if name is None or name in {kind.proof for kind in said})
    return proof, ", ".join(str(phrase) for phrase in phrases if phrase), usual.duplex


def _unknown(said: Counter[Kind]) -> tuple[str, str, None]:
    stages = [stage for stage in _commonest(said, "stage", 0.2) if stage != "no sync"]
    guesses = [f"resembles {name_of(guess)}" for guess in _commonest(said, "guess", USUAL_SHARE)]
    return "", ", ".join([*guesses, *stages]), None


def _commonest(said: Counter[Kind], field: str, least_share: float = 0.0) -> list[str]:
    counts: Counter[str] = Counter()
    for kind, records in said.items():
        if value := getattr(kind, field):
            counts[value] += records
    return [value for value, count in counts.most_common(MOST_WORDS) if count >= least_share * said.total()]


def megahertz(frequency_hz: float, is_offset: bool = False) -> str:
    return f"{frequency_hz / 1e6:{'+' if is_offset else ''}z.3f}"


def percent(share: float) -> str:
    return (
        f"{100 * share:.0f}"
        if share >= 0.0995
        else np.format_float_positional(round(float(f"{100 * share:.2g}"), 4), trim="-")
    )


def duration(seconds: float) -> str:
    if seconds < 120:
        return scaled(seconds, "s")
    return f"{seconds / 60:.0f} min" if seconds < 7200 else f"{seconds / 3600:.1f} h"


def moment(seconds: float, form: str = "%Y-%m-%d %H:%M:%S") -> str:
    return "" if np.isnan(seconds) else datetime.fromtimestamp(seconds, UTC).strftime(form)
