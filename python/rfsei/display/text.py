"""Short texts for quantities and evidence."""

from ..record import UNKNOWN, Record
from ..standards import PACKAGES, standard

PHRASES = {
    "pci": "PCI {}",
    "n_rb": "{} RB",
    "rate_mbps": "{:g} Mb/s",
    "mcs": "MCS {}",
    "length": "{} B",
    "channel": "ch {}",
}
WORDS = ("legacy", "coded")  # the other values are acronyms
HEADLINE = ("pci", "n_rb", "duplex", "format", "phy", "rate_mbps", "mcs", "channel", "length")


def scaled(value: float, unit: str, digits: int = 3, sign: str = "") -> str:
    prefixes = (("G", 1e9), ("M", 1e6), ("k", 1e3), ("", 1.0), ("m", 1e-3), ("µ", 1e-6), ("n", 1e-9))
    rounded = float(f"{value:.{digits}g}")
    prefix, scale = next((pair for pair in prefixes if abs(rounded) >= pair[1]), ("", 1.0))
    return f"{rounded / scale:{sign}.{digits}g} {prefix}{unit}"


def printable(text: str) -> str:
    """A file or a model's class may be named anything, so what a terminal would obey is spelt out."""
    return "".join(letter if letter.isprintable() else ascii(letter)[1:-1] for letter in text)


def name_of(label: str) -> str:
    return standard(label).name if label in PACKAGES else printable(label)


def centre(record: Record) -> str:
    """The radio frequency if it is known, or else the signed offset."""
    decimals = 3 if record.bandwidth_hz > 1e5 else 4
    if record.frequency_hz is not None:
        return f"{record.frequency_hz / 1e6:.{decimals}f} MHz"
    if max(abs(record.offset_hz), 10 * record.bandwidth_hz) < 1e6:
        return f"{record.offset_hz / 1e3:+.2f} kHz"
    return f"{record.offset_hz / 1e6:+.{decimals}f} MHz"


def bearing(record: Record) -> str:
    if record.azimuth_deg is None:
        return "" if record.azimuth_fit is None else "?"
    return f"{'' if record.calibrated else '~'}{round(record.azimuth_deg):+d}°"


def details(record: Record, without: tuple[str, ...] = ()) -> str:
    emitter = "" if record.emitter is None else f"emitter {name_of(record.emitter)}"
    return ", ".join(filter(None, (_findings(record, without), emitter)))


def _findings(record: Record, without: tuple[str, ...]) -> str:
    """The main evidence, or for an unknown signal how far it got and what the CNN takes it for."""
    if record.label == UNKNOWN:
        guesses = [f"{name_of(record.guess)}?"] if record.guess and (record.guess_score or 0) >= 0.5 else []
        return ", ".join(filter(None, (record.stage, *guesses)))
    shown = [(key, record.evidence[key]) for key in HEADLINE if key in record.evidence and key not in without]
    return ", ".join(_phrase(key, value) for key, value in shown)


def _phrase(key: str, value: int | float | str) -> str:
    if key in PHRASES:
        return PHRASES[key].format(value)
    return str(value) if value in WORDS else str(value).upper()
