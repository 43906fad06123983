"""The compiled extensions, with an explanation where one does not load."""

from importlib import import_module
from types import ModuleType

from .errors import RfseiError


class ExtensionError(RfseiError, ImportError):
    """The command prints it without a traceback."""


def load_extension(name: str) -> ModuleType:
    try:
        return import_module(f"._{name}", __package__)
    except ImportError as error:
        raise ExtensionError(
            f"gr-rfsei's C++ {name} did not load: {error}. Otherwise, run through ./run, which builds them, or "
            "rebuild with the compiler and pybind11 version that built GNU Radio (gnuradio-config-info --cxx --pybind)."
        ) from error


kernels = load_extension("kernels")
