"""The Python packages that we need, and how to get one that is missing. It imports none of them."""

import shlex
import sys
from pathlib import Path

# Each module, and the requirement in pyproject.toml that brings it.
REQUIRED = {
    "matplotlib": "matplotlib>=3.6",
    "numpy": "numpy>=1.24",
    "onnxruntime": "onnxruntime>=1.17",
    "rich": "rich>=13",
    "scipy": "scipy>=1.10",
    "sigmf": "sigmf>=1.14,<2",
    "typer": "typer>=0.12",
}
EXTRAS = {
    "live": {"zmq": "pyzmq"},
    "train": {"torch": "torch>=2.5", "onnx": "onnx", "onnxscript": "onnxscript", "h5py": "h5py"},
    "report": {"pandas": "pandas>=2", "xarray": "xarray", "plotly": "plotly", "jinja2": "jinja2"},
    "cluster": {"distributed": "distributed"},
}


def pip_command(*requirements: str) -> str:
    """Name this very Python, and keep a NumPy 1, since a GNU Radio that was built on it does not load beside 2."""
    import sysconfig
    from importlib import metadata

    is_the_systems = sys.prefix == sys.base_prefix and Path(sysconfig.get_path("stdlib"), "EXTERNALLY-MANAGED").exists()
    place = ["--user", "--break-system-packages"] * is_the_systems  # PEP 668 refuses even --user without it
    has_numpy_1 = any(found.version.startswith("1.") for found in metadata.distributions(name="numpy"))
    return shlex.join([sys.executable, "-m", "pip", "install", *place, *requirements, *["numpy<2"] * has_numpy_1])


def extra_remedy(extra: str) -> str:
    return f"Install the `{extra}` extra: {pip_command(*EXTRAS[extra].values())}"


def missing_extra(error: ModuleNotFoundError) -> str:
    """Say what is missing, and the command that installs it."""
    package = (error.name or "").partition(".")[0]
    if package in ("gnuradio", "pmt"):
        return "this command needs GNU Radio 3.10. Install it, then install gr-rfsei again."
    if package in REQUIRED:
        remedy = f"Install all that a scan needs: {pip_command(*REQUIRED.values())}"
    else:
        remedies = (extra_remedy(extra) for extra, packages in EXTRAS.items() if package in packages)
        remedy = next(remedies, "Run `rfsei doctor` to see how to mend that.")
    return f"this command needs the Python package {package}, which is not installed. {remedy}"
