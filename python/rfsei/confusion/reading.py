"""Reading a table as people and spreadsheets save it."""

import csv
import itertools
import re
import stat
import warnings
from collections.abc import Collection
from pathlib import Path

import pandas as pd

from ..errors import RfseiError
from ..files import PathLike

SEPARATORS = (",", ";", "\t", "|", " ")
LINES_SEARCHED = 50  # for the header, which may have titles and comments above it
LONGEST_HEADER = 100_000


def column_key(heading: object) -> str:
    """`SNR (dB)` and `snr_db` are the same column."""
    return re.sub(r"[\W_]+", "_", str(heading).casefold()).strip("_")


def read_table(path: PathLike, wanted: Collection[str], required: Collection[str]) -> pd.DataFrame:
    """Read the `wanted` columns as categories of text, exactly as they are spelt. The index is the line number.

    Only the header is read of a file that lacks one of the `required` columns.
    """
    try:
        if not stat.S_ISREG(Path(path).stat().st_mode):  # a pipe could not be read twice
            raise RfseiError("is not a regular file. Give the path of a CSV file.")
        with Path(path).open(encoding="utf-8-sig") as text:
            lines = list(itertools.islice(iter(lambda: text.readline(LONGEST_HEADER), ""), LINES_SEARCHED))
        above, separator, headings = _find_header(lines, wanted)
        if not {*required} <= {*map(column_key, headings)}:
            return pd.DataFrame(columns=headings)
        with warnings.catch_warnings():
            warnings.simplefilter("error", pd.errors.ParserWarning)
            warnings.simplefilter("ignore", pd.errors.DtypeWarning)  # about columns that are not used
            table = pd.read_csv(
                path,
                sep=r"\s+" if separator == " " else separator,
                skiprows=above + 1,
                names=range(len(headings)),
                dtype={place: "category" for place, name in enumerate(headings) if column_key(name) in wanted},
                encoding="utf-8-sig",
                compression=None,
                index_col=False,
                na_filter=False,  # a class may be called NA or None
                skip_blank_lines=False,
                skipinitialspace=True,
            )
    except OSError as error:
        raise RfseiError(f"cannot be read ({error.strerror}). Give the path of a CSV file.") from error
    except UnicodeError as error:
        raise RfseiError('is not UTF-8 text. Save it as "CSV UTF-8".') from error
    except (pd.errors.ParserError, pd.errors.ParserWarning) as error:
        cause = str(error).rpartition("C error: ")[2].strip().rstrip(".")
        raise RfseiError(
            f"its rows do not match its header ({cause}). Put quotes round any cell that holds {separator!r}."
        ) from error
    table.columns, table.index = headings, table.index + above + 2
    return table.rename_axis(index="line")


def _find_header(lines: list[str], wanted: Collection[str]) -> tuple[int, str, list[str]]:
    """Take the first line and separator that give the most of the wanted columns."""
    candidates = [
        (number, separator, next(csv.reader([_trimmed(line, separator)], delimiter=separator, skipinitialspace=True)))
        for number, line in enumerate(lines)
        for separator in SEPARATORS
        if line.strip()
    ]
    if not candidates:
        raise RfseiError("is empty. Give a table with the columns true and predicted.")
    return max(candidates, key=lambda candidate: len({*map(column_key, candidate[2])} & {*wanted}))


def _trimmed(line: str, separator: str) -> str:
    return line.strip() if separator == " " else line
