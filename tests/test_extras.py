import shlex
import sys
import tomllib
from pathlib import Path

import numpy as np

from gnuradio.rfsei.extras import EXTRAS, missing_extra


def test_the_extras_are_those_of_the_package():
    project = tomllib.loads((Path(__file__).parents[1] / "pyproject.toml").read_text())["project"]
    assert {extra: list(packages.values()) for extra, packages in EXTRAS.items()} == project["optional-dependencies"]


def test_the_remedy_names_this_python_and_leaves_its_numpy():
    message = missing_extra(ModuleNotFoundError(name="plotly.offline"))
    assert "package plotly" in message
    command = shlex.split(message.partition("`report` extra: ")[2])
    assert command[:8] == [sys.executable, "-m", "pip", "install", "pandas>=2", "xarray", "plotly", "jinja2"]
    assert command[8:] == ["numpy<2"] * np.__version__.startswith("1.")


def test_a_numpy_1_is_kept(tmp_path, monkeypatch):
    (tmp_path / "numpy-1.24.2.dist-info").mkdir()
    (tmp_path / "numpy-1.24.2.dist-info" / "METADATA").write_text("Name: numpy\nVersion: 1.24.2\n")
    monkeypatch.syspath_prepend(tmp_path)
    assert missing_extra(ModuleNotFoundError(name="zmq")).endswith(" pyzmq 'numpy<2'")
