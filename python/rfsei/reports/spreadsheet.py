"""CSV whose text a spreadsheet shows and never runs."""

import re

import pandas as pd

# A spreadsheet takes these starts for a formula (OWASP, "CSV Injection"). A plain number such as -10 is harmless.
_FORMULA = r"(?![+-]?[0-9]+(?:\.[0-9]*)?(?:[eE][+-]?[0-9]+)?\Z)(?:[\t\r\n]|\s*[=+\-@])"
_NEEDS_GUARD = re.compile(f"'*{_FORMULA}")
_GUARDED = re.compile(f"'+{_FORMULA}")


def guard(text: str) -> str:
    """Put an apostrophe before text that would be a formula."""
    return f"'{text}" if _NEEDS_GUARD.match(text) else text


def unguard(text: str) -> str:
    """Undo `guard`."""
    return text[1:] if _GUARDED.match(text) else text


def csv_cell(cell: object) -> str:
    """One guarded and quoted cell, for a table that is too large to go through pandas."""
    return '"{}"'.format(guard(cell).replace('"', '""')) if isinstance(cell, str) else str(cell)


def csv_bytes(table: pd.DataFrame, *, float_format: str = "%.10g") -> bytes:
    """The table without its index, as UTF-8 with the byte-order mark that Excel needs to read it so."""
    guarded = table.rename(columns=_guard_cell)
    for name in guarded.select_dtypes(exclude=["number", "bool", "datetime", "datetimetz"]):
        guarded[name] = guarded[name].astype("category").map(_guard_cell, na_action="ignore")
    return guarded.to_csv(index=False, float_format=float_format, lineterminator="\r\n").encode("utf-8-sig")


def _guard_cell(cell: object) -> object:
    return guard(cell) if isinstance(cell, str) else cell
