"""JSON lines, of which some may be damaged."""

import json
from collections.abc import Iterator
from contextlib import suppress
from pathlib import Path
from typing import Any, NamedTuple

BLOCK = 1 << 15
LONGEST_LINE = 1 << 26


class Damaged(NamedTuple):
    """Stands for a line that is not JSON."""

    fault: str  # empty for a blank line


def json_blocks(path: Path) -> Iterator[list[Any]]:
    """Yield each line's value, many lines at a time, which parses faster."""
    with path.open(encoding="utf-8-sig", errors="replace") as file:
        while start := file.read(BLOCK):
            yield _block(start, file.readline(LONGEST_LINE))


def _block(start: str, rest_of_line: str) -> list[Any]:
    if len(rest_of_line) == LONGEST_LINE:
        return [*_values(start.split("\n")[:-1]), Damaged(f"is over {LONGEST_LINE >> 20} MiB long")]
    return _values((start + rest_of_line).removesuffix("\n").split("\n"))


def _values(lines: list[str]) -> list[Any]:
    with suppress(ValueError, RecursionError):
        if len(values := json.loads(f"[{','.join(lines)}]")) == len(lines):
            return list(values)
    return list(map(_value, lines))


def _value(line: str) -> Any:
    line = line.lstrip("\N{BYTE ORDER MARK}").strip()  # files that were joined keep their marks
    try:
        return json.loads(line)
    except (ValueError, RecursionError):
        if "\N{REPLACEMENT CHARACTER}" in line:
            return Damaged("is not UTF-8 text")
        return Damaged(line and ("is cut short" if line.startswith('{"') else "is not a JSON object"))
