"""The `rfsei` command. Each command imports what it needs when it runs, so that the others start quickly."""

import gc
import os
import sys
from importlib import import_module
from typing import Annotated

import typer

from .. import __version__
from ..errors import RfseiError
from ..extras import missing_extra

# Each has a module of its name, with a function of that name.
COMMANDS = (
    *("demo", "scan", "live", "capture", "survey", "report", "calibrate"),
    *("export", "identify", "enroll", "evaluate", "study", "confusion", "companion", "doctor"),
    *("simulate scene", "simulate standards", "simulate fleet", "train emitters", "train standards"),
)
GROUPS = {"simulate": "Write simulated signals as labelled SigMF.", "train": "Train a model."}


def _application() -> typer.Typer:
    root = typer.Typer(
        no_args_is_help=True, add_completion=False, pretty_exceptions_enable=False, rich_markup_mode=None
    )
    groups = {name: typer.Typer(help=summary, no_args_is_help=True) for name, summary in GROUPS.items()}
    for command in COMMANDS:
        group, _, name = command.rpartition(" ")
        function = command.replace(" ", "_")
        groups.get(group, root).command(name)(getattr(import_module(f".{function}", __name__), function))
    for name, commands in groups.items():
        root.add_typer(commands, name=name)
    return root


app = _application()


def _print_version(asked: bool) -> None:
    if asked:
        print(f"gr-rfsei {__version__}")
        raise typer.Exit


@app.callback()
def _options(
    version: Annotated[bool, typer.Option("--version", callback=_print_version, help="Print the version.")] = False,
) -> None:
    """Tell what is on the air: detect signals, name their standard, and prove it."""


def main() -> None:
    # A scan's own threads fill the cores, and those of a BLAS library would only spin against them.
    if "train" not in sys.argv[1:2]:
        os.environ.setdefault("OMP_NUM_THREADS", "1")
    gc.set_threshold(20_000)  # records come by the thousand, and are in no cycles
    try:
        app(prog_name="rfsei")
    except RfseiError as error:
        sys.exit(f"rfsei: {error}")
    except ModuleNotFoundError as error:
        sys.exit(f"rfsei: {missing_extra(error)}")
    except OSError as error:  # files have their own messages, so this is standard output
        os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())  # or the flush at exit would fail again
        sys.exit(f"rfsei: cannot write the results: {error.strerror or error}")
