"""What is shipped: definitions, examples, the installed package, and what each part imports."""

import ast
import json
import os
import subprocess
import sys
import threading
from collections import Counter
from itertools import islice
from pathlib import Path

import pytest
import yaml
from flowgraphs import PATIENCE_S, ROOT, command
from gnuradio import rfsei

PACKAGE = ROOT / "python/rfsei"
EXAMPLES = sorted((ROOT / "examples").glob("*.grc"))
SCANNING = ["annotate", "scan", "standard_sinks"]  # they take a recording
DEFINED = sorted(path.name.removeprefix("rfsei_").removesuffix(".block.yml") for path in (ROOT / "grc").glob("*.yml"))


def proved(result):
    assert result.returncode == 0, result.stderr
    labels = (json.loads(line)["label"] for line in result.stdout.splitlines())
    return Counter(label for label in labels if label != "unknown")


def test_every_block_has_a_definition_and_is_in_an_example():
    helpers = {"record_from_pdu", "demo_recording"}
    assert {name for name, module in rfsei._EXPORTS.items() if module.startswith("blocks.")} - helpers == set(DEFINED)
    used = {block["id"] for path in EXAMPLES for block in yaml.safe_load(path.read_text())["blocks"]}
    assert used >= {f"rfsei_{name}" for name in DEFINED}


@pytest.fixture(scope="module")
def compiled(tmp_path_factory):
    folder = tmp_path_factory.mktemp("grc")
    result = command("grcc", "-o", folder, *EXAMPLES, env=os.environ | {"HOME": str(folder)})
    assert result.returncode == 0, result.stdout + result.stderr
    return folder


@pytest.mark.parametrize("name", SCANNING)
def test_each_flowgraph_compiles_and_scans_a_recording(name, compiled, busy):
    result = command(sys.executable, f"{name}_flowgraph.py", "--recording", busy, cwd=compiled)
    assert proved(result) == {"ble": 9, "nbiot": 1}


@pytest.mark.parametrize("name", sorted({path.stem for path in EXAMPLES} - {*SCANNING, "realtime"}))
@pytest.mark.parametrize("form", ["compiled", "script"])
def test_each_other_example_ends_well_with_no_radio(name, form, compiled, tmp_path):
    script = compiled / f"{name}_flowgraph.py" if form == "compiled" else ROOT / f"examples/{name}.py"
    result = command(sys.executable, script, cwd=tmp_path)
    assert result.returncode == 0, result.stderr
    assert result.stdout or list(tmp_path.iterdir())


def test_the_realtime_example_labels_the_demo_with_and_without_its_window(compiled, tmp_path):
    result = command(sys.executable, ROOT / "examples/realtime.py", "--duration", "0.04")
    assert proved(result) == {"wifi": 4, "ble": 3, "lte_dl": 2}  # the cell is announced, then closed
    words = sys.executable, compiled / "realtime_flowgraph.py", "--duration", "0.04"
    settings = os.environ | {"QT_QPA_PLATFORM": "offscreen", "HOME": str(tmp_path)}
    with subprocess.Popen(words, stdout=subprocess.PIPE, text=True, env=settings) as window:
        watchdog = threading.Timer(2 * PATIENCE_S, window.kill)
        watchdog.start()
        lines = (line for line in window.stdout if line.startswith("{"))  # GNU Radio logs there too
        labels = [json.loads(line)["label"] for line in islice(lines, result.stdout.count("\n"))]
        window.kill()
    watchdog.cancel()
    assert labels.count("ble") == 3


def test_companion_refuses_a_bad_parameter(tmp_path):
    flowgraph = yaml.safe_load((ROOT / "examples/standard_sinks.grc").read_text())
    changes = {"path": {"value": "'any'"}, "samp_rate": {"value": "1e6"}, "ble": {"fft_size": "1000"}}
    for block in flowgraph["blocks"]:
        block["parameters"] |= changes.get(block["name"], {})
    (tmp_path / "bad.grc").write_text(yaml.safe_dump(flowgraph, sort_keys=False))
    result = command("grcc", "-o", tmp_path, tmp_path / "bad.grc", env=os.environ | {"HOME": str(tmp_path)})
    assert result.returncode != 0
    assert "128 <= fft_size <= 65536" in result.stdout + result.stderr


def test_the_script_needs_no_input():
    assert proved(command(sys.executable, ROOT / "examples/scan.py")) == {"wifi": 4, "ble": 3, "lte_dl": 1}


def test_the_script_fails_with_one_message_on_bad_input(tmp_path):
    result = command(sys.executable, ROOT / "examples/scan.py", tmp_path / "absent.sigmf-meta")
    assert (result.returncode, result.stdout, len(result.stderr.splitlines())) == (1, "", 1)
    assert "absent.sigmf-meta" in result.stderr


def imported(path):
    for node in ast.walk(ast.parse(path.read_text())):
        if isinstance(node, ast.Import):
            yield from (alias.name for alias in node.names)
        elif isinstance(node, ast.ImportFrom) and not node.level:
            yield node.module


def test_only_blocks_import_gnu_radio():
    users = {
        path.relative_to(PACKAGE).parts[0]
        for path in PACKAGE.rglob("*.py")
        if {name.split(".")[0] for name in imported(path)} & {"gnuradio", "pmt"}
    }
    assert users == {"blocks"}


def test_a_scan_loads_nothing_heavy(busy):
    script = "import atexit, sys; atexit.register(lambda: print(*sys.modules, file=sys.stderr))\n"
    result = command(
        sys.executable, "-c", script + "from gnuradio.rfsei.cli import main; main()", "scan", "--json", busy
    )
    assert proved(result) == {"ble": 9, "nbiot": 1}
    loaded = set(result.stderr.split())
    assert "onnxruntime" in loaded
    assert not loaded & {"gnuradio.gr", "pmt", "torch", "scipy.signal", "matplotlib"}


def test_the_installed_package_makes_every_block(tmp_path, busy):
    prefix, build = tmp_path / "prefix", Path(rfsei.__file__).parents[4]
    # Naming the component keeps the manifest of a real installation, which `uninstall` needs.
    result = command("cmake", "--install", build, "--prefix", prefix, "--component", "Unspecified")
    assert result.returncode == 0, result.stderr
    assert len(list(prefix.glob("share/gnuradio/grc/blocks/*.block.yml"))) == len(DEFINED)
    assert (prefix / "share/gnuradio/examples/rfsei/scan.grc").exists()
    assert (prefix / "bin/rfsei").exists()
    assert not [path for path in prefix.rglob("*") if path.is_symlink()]

    (package,) = prefix.glob("**/gnuradio/rfsei")
    script = f"""
from gnuradio import rfsei
needs = dict(energy_detector=[1e6], scanner=[1e6], waterfall=[1e6], radio_source=["demo"])
needs |= dict(sigmf_source=[{str(busy)!r}], sigmf_sink=["out", 1e6])
needs |= dict(mmse_beamformer=[1e6, "0,0.5"])
needs |= dict(noise_injector=[10], sei_classifier=[rfsei.demo_emitter_model()], dataset_sink=["frames", 1e6, "a"])
for name in {DEFINED}:
    getattr(rfsei, name)(*needs.get(name, []))
print(rfsei.__file__)
"""
    result = command(
        sys.executable, "-c", script, cwd=tmp_path, env=os.environ | {"PYTHONPATH": str(package.parents[1])}
    )
    assert result.stdout.strip() == str(package / "__init__.py"), result.stderr
