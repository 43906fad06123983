"""The options that the `rfsei simulate` commands share."""

from typing import Annotated

import typer

from ..errors import SettingError, require_range

Snr = Annotated[str, typer.Option(metavar="DB|LOW:HIGH", help="The SNR in each signal's band, or a range of it.")]
Classes = Annotated[
    str | None, typer.Option(metavar="A,B,...", help="Standards, such as lte_dl, and unknown kinds, such as fm.")
]
Seed = Annotated[int, typer.Option(metavar="N", min=0, help="Draws other signals.")]


def class_list(text: str | None, default: tuple[str, ...]) -> list[str]:
    from ..simulate.classes import checked_classes

    return checked_classes(default if text is None else [name.strip() for name in text.split(",")])


def snr_range(text: str) -> tuple[float, float]:
    from ..simulate.classes import SNRS_DB

    try:
        ends = [float(end) for end in text.split(":", 1)]
    except ValueError:
        raise SettingError(f"--snr is {text!r}, but must be decibels, such as 10, or a range, such as 0:20") from None
    for end in ends:
        require_range("--snr", end, *SNRS_DB)
    return min(ends), max(ends)
