"""Studies and scans in real worker processes. Everything listens on loopback."""

import json
import os
import shutil
import subprocess
import sys
import time
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import pandas as pd
import psutil
import pytest
from distributed import Client, LocalCluster

TINY = Path(__file__).parents[2] / "studies" / "tiny.toml"
COMMAND = [sys.executable, "-c", "from gnuradio.rfsei.cli import main; main()"]
PATIENCE_S = 600
GREEDY = """
import torch

class Greedy(torch.nn.Linear):
    def forward(self, frames):
        if self.training and torch.is_grad_enabled():
            raise RuntimeError("out of memory")
        return super().forward(frames.flatten(1))

def greedy(classes, frame_length):
    return Greedy(2 * frame_length, classes)
"""


def wait_for(condition):
    deadline = time.monotonic() + PATIENCE_S
    while not (result := condition()):
        assert time.monotonic() < deadline
        time.sleep(0.02)
    return result


def run(*arguments):
    return subprocess.run([*COMMAND, *map(str, arguments)], capture_output=True, text=True, timeout=PATIENCE_S)


def stamps(folder):
    return {path: path.stat().st_mtime_ns for path in folder.glob("*/[!.]*") if path.suffix in (".onnx", ".csv")}


@pytest.fixture(scope="module")
def cluster():
    options = {"host": "127.0.0.1", "dashboard_address": "127.0.0.1:0", "threads_per_worker": 1, "memory_limit": 0}
    with LocalCluster(n_workers=2, **options) as started, Client(started, set_as_default=False) as client:
        yield client


@pytest.fixture(scope="module")
def resumed(tmp_path_factory):
    """A local study that was killed after its first cell, and run again."""
    folder = tmp_path_factory.mktemp("local")
    with subprocess.Popen([*COMMAND, "study", TINY, "--out", folder, "--jobs", "1"]) as process:
        wait_for(lambda: any(folder.glob("tables/[!.]*.csv")) or process.poll() is not None)
        workers = psutil.Process(process.pid).children()
        process.kill()
    wait_for(lambda: all(has_ended(worker) for worker in workers))
    before = stamps(folder)
    return folder, before, run("study", TINY, "--out", folder, "--jobs", 1)


def has_ended(process):
    try:
        return process.status() == psutil.STATUS_ZOMBIE
    except psutil.NoSuchProcess:
        return True


def test_a_killed_study_resumes_with_nothing_lost_or_repeated(resumed):
    folder, before, outcome = resumed
    assert outcome.returncode == 0, outcome.stderr
    kept = sum(path.suffix == ".csv" for path in before)
    assert 0 < kept < 4
    assert outcome.stderr.count("Finished") == 4 - kept
    assert before.items() < stamps(folder).items()
    table = pd.read_csv(outcome.stdout.strip())
    # Four radios, two test bursts of each, eight frames and three SNRs.
    assert table[table.frames == 1].groupby("model")["count"].sum().tolist() == [4 * 2 * 8 * 3] * 4


def test_a_cluster_gives_the_same_table(resumed, cluster, tmp_path):
    outcome = run("study", TINY, "--out", tmp_path, "--scheduler", cluster.scheduler.address)
    assert (outcome.returncode, outcome.stderr.count("Finished")) == (0, 4), outcome.stderr
    assert (tmp_path / "predictions.csv").read_bytes() == (resumed[0] / "predictions.csv").read_bytes()


def test_a_cluster_gives_the_same_table_though_a_worker_is_killed(resumed, cluster, tmp_path):
    pids = cluster.run(os.getpid)
    with ThreadPoolExecutor() as background:
        study = background.submit(run, "study", TINY, "--out", tmp_path, "--scheduler", cluster.scheduler.address)
        wait_for(lambda: any(tmp_path.glob("models/[!.]*.onnx")) or study.done())
        busy = wait_for(lambda: [worker for worker, tasks in cluster.processing().items() if tasks] or study.done())
        assert not study.done(), study.result().stderr
        psutil.Process(pids[busy[0]]).kill()
    assert study.result().returncode == 0, study.result().stderr
    assert (tmp_path / "predictions.csv").read_bytes() == (resumed[0] / "predictions.csv").read_bytes()


def test_a_finished_study_is_reported_over_any_axis(resumed, rfsei, tmp_path):
    options = ["--over", "train_snr_low_db", "--by", "arch", "--where", "snr_db=40", "--figures", "none", "--json"]
    found = rfsei("confusion", resumed[0] / "predictions.csv", "--out", tmp_path, *options).records
    assert [(one["model"], one["values"]) for one in found] == [("cldnn", [-10, 25]), ("default", [-10, 25])]


def test_a_study_refuses_what_it_cannot_do_before_it_trains(resumed, rfsei, tmp_path):
    folder = shutil.copytree(resumed[0], tmp_path / "study")
    for line, message in (
        ("frames_per_emitter = 5000", "needs 5000 training frames"),
        ("receiver = 'x'", "one of all"),
    ):
        (tmp_path / "s.toml").write_text(TINY.read_text().replace("[grid]", f"[grid]\n{line}"))
        assert message in rfsei("study", tmp_path / "s.toml", "--out", folder).err
    assert "is not a study" in rfsei("study", TINY, "--out", tmp_path).err
    (folder / "study.json").write_text(json.dumps({"format_version": 2}))
    assert "format 2" in rfsei("study", TINY, "--out", folder).err


def test_a_failing_cell_is_named_and_the_others_are_kept(tmp_path):
    spec = (
        TINY.read_text()
        .replace('"cldnn", "default"', '"net.py:absent", "net.py:greedy", "default"')
        .replace("[25, 35], [-10, 40]", "[25, 35]")
    )
    (tmp_path / "s.toml").write_text(spec)
    (tmp_path / "net.py").write_text(GREEDY)
    outcome = run("study", tmp_path / "s.toml", "--out", tmp_path / "study", "--jobs", 1)
    assert "2 cell(s) failed, and the others are kept. The first was 'net.py:absent'" in outcome.stderr
    assert (outcome.returncode, len(list(tmp_path.glob("study/tables/default-*.csv")))) == (1, 1)


def test_spread_scans_print_what_a_plain_scan_does(cluster, rfsei, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    for seed in range(3):
        options = ("--classes", "ble", "--rate", "8M", "--duration", 0.01, "--seed", seed)
        assert rfsei("simulate", "scene", "--out", f"scene{seed}", *options).status == 0
    scan = ("scan", "--json", *(f"scene{seed}.sigmf-meta" for seed in (2, 0, 1)))
    plain = rfsei(*scan).records
    assert len({record["recording"] for record in plain}) == 3
    assert rfsei(*scan, "--jobs", 2).records == plain
    assert rfsei(*scan, "--scheduler", cluster.scheduler.address).records == plain
