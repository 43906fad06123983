"""Write commands.md from the commands' own help. Run it after changing an option: ./run python docs/commands.py"""

import inspect
import re
from collections import defaultdict
from pathlib import Path
from typing import Any

import typer.main

from gnuradio.rfsei.cli import COMMANDS, application

PAGE = Path(__file__).with_suffix(".md")
INTRODUCTION = """# Commands

`rfsei COMMAND --help` gives the same facts; `docs/commands.py` writes this page from it.

Results go to standard output, and progress and warnings to standard error. Bad input gives one message and status 1,
and a malformed command status 2. No output is replaced without `--force`. `HZ` may be written as `2400000`, `2.4e6`,
`2.4M` or `2.4 MHz`, and `TIME` as seconds or as `120ms`, `30min` or `8h`. An option marked … may be repeated."""

Row = tuple[str, str]


def page() -> str:
    root = typer.main.get_command(application())
    commands = {name: _find(root, name) for name in COMMANDS}
    users = defaultdict(list)
    for name, command in commands.items():
        for option in command.params:
            if not _is_in_synopsis(option):
                users[_row(option)].append(name)
    shared = {row: names for row, names in users.items() if len(names) > 1}
    parts = [INTRODUCTION, " · ".join(f"[{name}](#{name.replace(' ', '-')})" for name in commands)]
    for name, command in commands.items():
        parts += _section(name, command, shared)
    rows = [(*row, ", ".join(names)) for row, names in shared.items()]
    parts += ["## Shared options", _table(("Option", "Meaning", "Commands"), rows)]
    return "\n\n".join(parts) + "\n"


def _find(command: Any, name: str) -> Any:
    for word in name.split():
        command = command.commands[word]
    return command


def _section(name: str, command: Any, shared: dict[Row, list[str]]) -> list[str]:
    needed = [_spelling(each) for each in command.params if _is_in_synopsis(each)]
    rows = list(map(_row, command.params))
    parts = [f"## {name}", f"`{' '.join(['rfsei', name, *needed])}`", inspect.cleandoc(command.help)]
    if own := [row for row in rows if row not in shared]:
        parts.append(_table(("Argument", "Meaning"), own))
    if others := [f"`{each.opts[0]}`" for each in command.params if _row(each) in shared]:
        parts.append(f"[Shared](#shared-options): {', '.join(others)}.")
    return parts


def _is_option(parameter: Any) -> bool:
    return parameter.param_type_name == "option"


def _is_in_synopsis(parameter: Any) -> bool:
    return parameter.required or not _is_option(parameter)


def _spelling(parameter: Any) -> str:
    if not _is_option(parameter):
        return parameter.metavar
    names = ", ".join([*parameter.opts, *parameter.secondary_opts])
    if parameter.is_flag:
        return names
    return f"{names} {parameter.metavar or _choices(parameter)}"


def _choices(parameter: Any) -> str:
    """Each version of Typer keeps them elsewhere, but all print them."""
    spelling, _ = parameter.get_help_record(typer.Context(typer.main.get_command(application(["doctor"]))))
    return re.findall(r"\w+(?:\|\w+)+", spelling)[0]


def _row(parameter: Any) -> Row:
    meaning = re.sub(r"\s+\[default: (.*)\]$", r" Default: \1.", parameter.help)
    if parameter.default is not None and not isinstance(parameter.default, bool):
        meaning += f" Default: `{parameter.default}`."
    return f"`{_spelling(parameter)}`" + " …" * parameter.multiple, meaning


def _table(headings: tuple[str, ...], rows: list[Any]) -> str:
    lines = [headings, ["---"] * len(headings), *rows]
    return "\n".join("| " + " | ".join(cell.replace("|", "\\|") for cell in line) + " |" for line in lines)


if __name__ == "__main__":
    PAGE.write_text(page())
