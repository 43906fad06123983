from dataclasses import replace

import pytest
from cli.conftest import rfsei  # noqa: F401

from gnuradio.rfsei.emitters.dataset import Dataset
from gnuradio.rfsei.emitters.demo import FLEET
from gnuradio.rfsei.emitters.exporting import export


@pytest.fixture(scope="session")
def fleet(tmp_path_factory):
    """Four radios whose crystals lie over 3 ppm apart, so that every burst can be told."""
    folder = tmp_path_factory.mktemp("fleet")
    replace(FLEET, bursts=20, frames=15, gap=600, seed=8).write(folder)
    return folder


@pytest.fixture(scope="session")
def data(fleet, tmp_path_factory):
    folder = tmp_path_factory.mktemp("export")
    export([fleet], folder)
    return Dataset.open(folder)
