import sys
from collections import Counter

import numpy as np

from gnuradio.rfsei.recordings import open_recording, read_records
from gnuradio.rfsei.simulate.demo import demo_signals


def test_the_demo_finds_all_that_it_plants_and_overwrites_nothing(rfsei, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    (tmp_path / "rfsei-demo").mkdir()
    outcome = rfsei("demo")
    folder = tmp_path / "rfsei-demo-2"
    records = read_records(open_recording(folder / "scene.sigmf-meta"))
    planted = demo_signals(np.random.default_rng(0))
    assert Counter(record.label for record in records) == Counter(signal.label for signal in planted)
    assert f"PCI {planted[0].waveform.evidence['pci']}" in outcome.out
    assert (folder / "scene.png").stat().st_size > 100_000
    assert "already exists" in rfsei("demo", "--out", folder).err


def test_the_doctor_finds_nothing_missing_here_but_what_some_radios_need(rfsei):
    outcome = rfsei("doctor")
    missing = {line[8:30].strip() for line in outcome.out.splitlines() if line.startswith("MISSING")}
    assert outcome.status == 0
    assert missing <= {"USRP images", "RTL-SDR driver", "HackRF driver", "Pluto driver"}, outcome.out


def test_the_doctor_names_what_is_missing_and_fails_only_if_scanning_needs_it(rfsei, monkeypatch):
    monkeypatch.setitem(sys.modules, "torch", None)
    outcome = rfsei("doctor")
    assert (outcome.status, "`train` extra" in outcome.out) == (0, True)
    monkeypatch.setitem(sys.modules, "onnxruntime", None)
    assert rfsei("doctor").status == 1
