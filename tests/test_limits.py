"""The real commands at and past the limits of docs/limits.md, with little memory and processor time."""

import json
import os
import resource
import subprocess

import numpy as np
import pytest

from gnuradio.rfsei.simulate.channel import noise

MEMORY_MB, CPU_S = 400, 10
TORCH_MB = 1000  # where the command has loaded PyTorch by then
SAMPLES = 1 << 16
SPARSE_GB = 1 << 30


def capped(folder, *words, memory_mb=MEMORY_MB):
    """The cap is on writable memory. One on the address space would count libraries, and files that are only mapped."""

    def cap():
        resource.setrlimit(resource.RLIMIT_DATA, (memory_mb << 20,) * 2)
        resource.setrlimit(resource.RLIMIT_CPU, (CPU_S,) * 2)

    environment = os.environ | {"OMP_NUM_THREADS": "1"}
    command = ["rfsei", *map(str, words)]
    return subprocess.run(command, cwd=folder, env=environment, preexec_fn=cap, capture_output=True, text=True)


def assert_refused(folder, command, limit, **caps):
    before = set(folder.iterdir())
    ran = capped(folder, *command.split(), **caps)
    assert (ran.returncode, ran.stdout) == (1, ""), ran.stderr
    assert "Traceback" not in ran.stderr
    assert limit in ran.stderr.splitlines()[-1]
    assert set(folder.iterdir()) == before


def recording(folder, rate=1e6, channels=1, labels=0, samples=SAMPLES, **fields):
    stated = {"core:datatype": "cf32_le", "core:sample_rate": rate, "core:num_channels": channels, **fields}
    marks = [{"core:sample_start": 256 * n, "core:sample_count": 256, "core:label": f"r{n}"} for n in range(labels)]
    (folder / "r.sigmf-meta").write_text(json.dumps({"global": stated, "annotations": marks}))
    noise(np.random.default_rng(0), max(samples, 256 * labels), 0.01).tofile(folder / "r.sigmf-data")


def sparse(path):
    with path.open("wb") as file:
        file.truncate(SPARSE_GB)


def nested(depth):
    return [nested(depth - 1)] if depth else 0


@pytest.mark.parametrize(
    ("stated", "command", "limit"),
    [
        ({"rate": 2e9}, "scan r", "1e+09"),
        ({"rate": 2e12}, "export r --out frames", "1e+12"),
        ({"channels": 1025}, "scan r --channel 0", "1024"),
        ({"channels": 17}, "scan r --array unknown", "16"),
        ({"x": nested(65)}, "scan r", "64"),
        ({"labels": 257}, "train standards r --out m.onnx", "256"),
        ({"labels": 2001}, "train emitters r --out m.onnx", "2000"),
    ],
    ids=lambda case: case if isinstance(case, str) else "",
)
def test_a_recording_past_a_limit_is_refused(tmp_path, stated, command, limit):
    recording(tmp_path, **stated)
    assert_refused(tmp_path, command, limit, memory_mb=TORCH_MB if "train" in command else MEMORY_MB)


@pytest.mark.parametrize(
    ("command", "limit"),
    [
        ("live --radio simulated --rate 2G", "1e+09"),
        ("capture r --radio simulated --channels 65", "64"),
        ("survey 700M:800M --radio simulated --dwell 10s", "4.369"),
        ("simulate scene --out r --duration 1", "0.546"),
        ("simulate fleet --out f --radios 10000 --bursts 100000", "1e+06"),
        ("evaluate r --out t.csv --snr 0:100:1e-6", "256"),
    ],
)
def test_an_option_past_a_limit_is_refused(tmp_path, command, limit):
    assert_refused(tmp_path, command, limit)


@pytest.mark.parametrize(
    ("name", "command", "limit"),
    [
        ("r.sigmf-meta", "scan r.sigmf-meta", "256 MiB"),
        ("s.toml", "study s.toml", "too large"),
        ("t.csv", "confusion t.csv --out report", "no column"),
        ("log.jsonl", "report log.jsonl", "64 MiB"),
        ("m.onnx", "scan r --model m.onnx", "256 MiB"),
        ("m.onnx", "identify r --model m.onnx", "256 MiB"),
        ("m.onnx", "evaluate r --model m.onnx --out t.csv", "256 MiB"),
    ],
)
def test_a_huge_file_of_the_wrong_kind_is_refused(tmp_path, name, command, limit):
    recording(tmp_path)
    sparse(tmp_path / name)
    assert_refused(tmp_path, command, limit)


@pytest.mark.parametrize(
    ("classes", "values", "models", "limit"),
    [(2001, 1, 1, "2,000"), (2, 257, 1, "256"), (2, 1, 101, "100"), (2000, 26, 1, "100,000,000")],
)
def test_a_table_past_a_limit_is_refused(tmp_path, classes, values, models, limit):
    rows = (f"c{n % classes},c0,{n % values},m{n % models}\n" for n in range(max(classes, values, models)))
    (tmp_path / "t.csv").write_text("true,predicted,snr_db,model\n" + "".join(rows))
    assert_refused(tmp_path, "confusion t.csv --out report", limit)


@pytest.mark.parametrize(
    ("stated", "options", "memory_mb"),
    [
        ({"rate": 1e9}, "", 2000),
        ({"channels": 1024, "samples": 1 << 22}, "--channel 1023", MEMORY_MB),
        ({"channels": 16, "samples": 1 << 20}, "--array unknown", 1000),
        ({"x": nested(60)}, "", MEMORY_MB),
    ],
)
def test_a_recording_at_a_limit_is_scanned(tmp_path, stated, options, memory_mb):
    recording(tmp_path, **stated)
    ran = capped(tmp_path, "scan", "r", "--json", *options.split(), memory_mb=memory_mb)
    assert (ran.returncode, ran.stdout, ran.stderr) == (0, "", "")


def test_too_little_memory_gives_a_message(tmp_path):
    recording(tmp_path, rate=1e9)
    assert_refused(tmp_path, "scan r", "out of memory")
