"""The packages that only some commands need, and how to get them."""

EXTRAS = {
    "train": ("torch", "onnx", "onnxscript", "h5py"),
    "report": ("pandas", "xarray", "plotly", "jinja2"),
    "cluster": ("distributed",),
    "live": ("zmq",),
}


def missing_extra(error: ModuleNotFoundError) -> str:
    """Say what is missing, and the command that installs it."""
    package = (error.name or "").partition(".")[0]
    problem = f"this command needs the Python package {package}, which is not installed."
    if package in ("gnuradio", "pmt"):
        return "this command needs GNU Radio 3.10. Install it, then install gr-rfsei again."
    for extra, packages in EXTRAS.items():
        if package in packages:
            return f'{problem} In the gr-rfsei folder, run: pip install ".[{extra}]"'
    return f"{problem} Run `rfsei doctor` to see how to mend that."
