"""How the report names things."""

import re
from collections.abc import Sequence
from os.path import commonprefix
from typing import Any

from .analysis import whole_if_possible

LONGEST_NAME = 32  # in a sentence or on an axis; tables and files have the whole name


def short(name: object, longest: int = LONGEST_NAME) -> str:
    """One line, in which what a terminal or a browser would obey is spelt out."""
    text = "".join(letter if letter.isprintable() else ascii(letter)[1:-1] for letter in str(name))
    return text if len(text) <= longest else f"{text[: longest // 2]}…{text[1 - longest // 2 :]}"


def without_prefix(names: Sequence[str]) -> list[str]:
    """On an axis, radio_00 to radio_63 need only their numbers."""
    prefix = re.match(r"(?s).*[\W_]|", commonprefix([name[:-1] for name in names]))
    return [name[prefix.end() :] for name in names] if prefix and len(names) > 1 and prefix.end() > 1 else list(names)


def variable(over: str) -> str:
    """The title of the variable's axis."""
    words = over.removesuffix("_db").replace("_", " ").replace("snr", "SNR")
    return words[:1].upper() + words[1:] + (" (dB)" if over.endswith("_db") else "")


def unit(over: str) -> str:
    return "dB" if over.endswith("_db") else "unit"


def value_text(value: Any) -> str:
    value = whole_if_possible(value)
    return short(value) if isinstance(value, str) else f"{value:,.10g}".replace("-", "\N{MINUS SIGN}")


def place(over: str, value: Any) -> str:
    """Such as "10 dB" or "receiver B210"."""
    return f"{value_text(value)} dB" if over.endswith("snr_db") else f"{over.replace('_', ' ')} {value_text(value)}"


def listed(items: Sequence[str]) -> str:
    return " and ".join(filter(None, (", ".join(items[:-1]), items[-1])))
