"""The `rfsei` command. Only the command that is named is loaded, and it imports what it needs when it runs."""

import gc
import io
import os
import re
import sys
from collections.abc import Sequence
from importlib import import_module
from typing import Annotated

import typer

from .. import __version__
from ..display.text import printable
from ..errors import RfseiError
from ..extras import missing_extra

# Each has a module of its name, with a function of that name.
COMMANDS = (
    *("demo", "scan", "live", "capture", "survey", "report", "calibrate"),
    *("export", "identify", "enroll", "evaluate", "study", "confusion", "companion", "doctor"),
    *("simulate scene", "simulate standards", "simulate fleet", "train emitters", "train standards"),
)
GROUPS = {"simulate": "Write simulated signals as labelled SigMF.", "train": "Train a model."}


def application(commands: Sequence[str] = COMMANDS) -> typer.Typer:
    root = typer.Typer(
        no_args_is_help=True, add_completion=False, pretty_exceptions_enable=False, rich_markup_mode=None
    )
    groups = {name: typer.Typer(help=summary, no_args_is_help=True) for name, summary in GROUPS.items()}
    for command in commands:
        group, _, name = command.rpartition(" ")
        module = command.replace(" ", "_")
        function = getattr(import_module(f".{module}", __name__), module)
        first_sentence = re.split(r"\.\s", function.__doc__ or "")[0].removesuffix(".")  # Typer would cut it short
        groups.get(group, root).command(name, short_help=f"{first_sentence}.")(function)
    for name, members in groups.items():
        root.add_typer(members, name=name)
    root.callback()(_options)
    return root


def _print_version(asked: bool) -> None:
    if asked:
        print(f"gr-rfsei {__version__}")
        raise typer.Exit


def _options(
    version: Annotated[bool, typer.Option("--version", callback=_print_version, help="Print the version.")] = False,
) -> None:
    """Tell what is on the air: detect signals, name their standard, and prove it."""


def _prepare_process() -> None:
    # A scan's own threads fill the cores, and those of a BLAS library would only spin against them.
    if "train" not in sys.argv[1:2]:
        os.environ.setdefault("OMP_NUM_THREADS", "1")
    gc.set_threshold(20_000)  # records come by the thousand, and are in no cycles
    if isinstance(sys.stdout, io.TextIOWrapper):  # a file's name may be in no encoding, and a terminal may lack µ
        sys.stdout.reconfigure(errors="backslashreplace")


def main() -> None:
    _prepare_process()
    named = [command for command in COMMANDS if command in (" ".join(sys.argv[1:2]), " ".join(sys.argv[1:3]))]
    try:
        application(named or COMMANDS)(prog_name="rfsei")
    except RfseiError as error:
        sys.exit("rfsei: " + "\n".join(map(printable, str(error).split("\n"))))
    except ModuleNotFoundError as error:
        sys.exit(f"rfsei: {missing_extra(error)}")
    except MemoryError:
        sys.exit("rfsei: out of memory. Allow it more, or check the rate and the channels, which set its needs.")
    except OSError as error:
        if error.filename:
            sys.exit(printable(f"rfsei: {error.filename}: {error.strerror}"))
        os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())  # or the flush at exit would fail again
        sys.exit(f"rfsei: cannot write the results: {error.strerror or error}")
