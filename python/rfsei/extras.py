"""The packages that only some commands need, and how to get them."""

import shlex
import sys

# What each extra of pyproject.toml makes importable, and the requirement that does so.
EXTRAS = {
    "live": {"zmq": "pyzmq"},
    "train": {"torch": "torch>=2.5", "onnx": "onnx", "onnxscript": "onnxscript", "h5py": "h5py"},
    "report": {"pandas": "pandas>=2", "xarray": "xarray", "plotly": "plotly", "jinja2": "jinja2"},
    "cluster": {"distributed": "distributed"},
}


def pip_command(*requirements: str) -> str:
    """Name this very Python, and keep a NumPy 1, since a GNU Radio that was built on it does not load beside 2."""
    from importlib import metadata

    has_numpy_1 = any(found.version.startswith("1.") for found in metadata.distributions(name="numpy"))
    return shlex.join([sys.executable, "-m", "pip", "install", *requirements, *["numpy<2"] * has_numpy_1])


def extra_remedy(extra: str) -> str:
    return f"Install the `{extra}` extra: {pip_command(*EXTRAS[extra].values())}"


def missing_extra(error: ModuleNotFoundError) -> str:
    """Say what is missing, and the command that installs it."""
    package = (error.name or "").partition(".")[0]
    if package in ("gnuradio", "pmt"):
        return "this command needs GNU Radio 3.10. Install it, then install gr-rfsei again."
    remedies = (extra_remedy(extra) for extra, packages in EXTRAS.items() if package in packages)
    remedy = next(remedies, "Run `rfsei doctor` to see how to mend that.")
    return f"this command needs the Python package {package}, which is not installed. {remedy}"
