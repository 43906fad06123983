import shlex
import sys
import tomllib
from pathlib import Path

import numpy as np

from gnuradio.rfsei.extras import EXTRAS, REQUIRED, missing_extra


def test_the_requirements_are_those_of_the_package():
    project = tomllib.loads((Path(__file__).parents[1] / "pyproject.toml").read_text())["project"]
    assert {extra: list(packages.values()) for extra, packages in EXTRAS.items()} == project["optional-dependencies"]
    assert list(REQUIRED.values()) == project["dependencies"]


def test_the_remedy_names_this_python_and_leaves_its_numpy():
    message = missing_extra(ModuleNotFoundError(name="plotly.offline"))
    assert "package plotly" in message
    command = shlex.split(message.partition("`report` extra: ")[2])
    assert command[:8] == [sys.executable, "-m", "pip", "install", "pandas>=2", "xarray", "plotly", "jinja2"]
    assert command[8:] == ["numpy<2"] * np.__version__.startswith("1.")


def test_a_systems_own_python_gets_packages_in_the_users_folder(tmp_path, monkeypatch):
    (tmp_path / "EXTERNALLY-MANAGED").touch()
    monkeypatch.setattr("sysconfig.get_path", lambda name: tmp_path)
    monkeypatch.setattr(sys, "prefix", sys.base_prefix)
    assert "install --user --break-system-packages 'matplotlib" in missing_extra(ModuleNotFoundError(name="typer"))
    monkeypatch.setattr(sys, "prefix", "/a/virtual/environment")
    assert "install 'matplotlib" in missing_extra(ModuleNotFoundError(name="typer"))


def test_a_numpy_1_is_kept(tmp_path, monkeypatch):
    (tmp_path / "numpy-1.24.2.dist-info").mkdir()
    (tmp_path / "numpy-1.24.2.dist-info" / "METADATA").write_text("Name: numpy\nVersion: 1.24.2\n")
    monkeypatch.syspath_prepend(tmp_path)
    assert missing_extra(ModuleNotFoundError(name="zmq")).endswith(" pyzmq 'numpy<2'")
