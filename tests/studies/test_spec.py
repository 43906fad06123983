from pathlib import Path

import pytest

from gnuradio.rfsei.errors import RfseiError
from gnuradio.rfsei.studies.spec import read_spec

SHIPPED = Path(__file__).parents[2] / "studies"


@pytest.mark.parametrize(("name", "architectures", "cells"), [("tiny", 2, 4), ("reduced", 6, 18), ("paper", 6, 72)])
def test_the_shipped_grids(name, architectures, cells):
    spec = read_spec(SHIPPED / f"{name}.toml")
    assert len({cell.recipe.arch for cell in spec.cells}) == architectures
    assert len({cell.name for cell in spec.cells}) == cells


def test_every_axis_multiplies_and_paths_follow_the_file(tmp_path):
    (tmp_path / "s.toml").write_text(
        '\ufeff[data]\r\nexport = "frames"\r\n[grid]\r\narch = "net.py:make"\r\nseed = [1, 2]\r\n'
        'part = ["transient", "bulk"]\r\nreceiver = ["a", "b"]\r\ntrain_snr_db = [[40, -10]]\r\n',
        "utf-8",
    )
    spec = read_spec(tmp_path / "s.toml")
    last = spec.cells[-1]
    assert (spec.data, len(spec.cells), last.name) == (tmp_path / "frames", 8, "net.py:make, b, bulk, seed 2")
    assert (last.recipe.arch, last.recipe.snr_db, last.recipe.seed) == (f"{tmp_path}/net.py:make", (-10, 40), 2)


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("", r"either a \[fleet\]"),
        ("[fleet", "is not TOML"),
        ("[fleet]\n[grids]", "'grids', but must be one of"),
        ("[fleet]\n[grid]\narchs = 'cnn'", r"a key in \[grid\] is 'archs'"),
        ("[fleet]\n[grid]\narch = 'resnet'", "'resnet', but must be"),
        ("[fleet]\n[grid]\nseed = [1, 1]", "none twice"),
        ("[fleet]\n[grid]\ntrain_snr_db = [0, 20]", r"needs \[low, high\]"),
        ("[fleet]\n[grid]\narch = ['cnn', 'lstm']\n[skip]\narch = 'ltsm'", r"\[skip\] has arch 'ltsm'"),
        ("[fleet]\n[skip]\nframes_per_emitter = 156", r"\[skip\] has frames_per_emitter 156"),
        ("[fleet]\n[skip]\nseed = 0", "leaves out every cell"),
        ("[fleet]\nradios = '64'", "needs a whole number"),
        ("[fleet]\n[test]\nsnr_db = [nan]", "an SNR is nan"),
        (f"[fleet]\n[grid]\nseed = {[*range(200)]}\nframes_per_emitter = {[*range(1, 200)]}", "number of cells"),
    ],
    ids=lambda case: case[-20:],
)
def test_a_faulty_spec_is_refused_with_its_cause(tmp_path, text, message):
    (tmp_path / "s.toml").write_text(text)
    with pytest.raises(RfseiError, match=rf"s\.toml: .*{message}"):
        read_spec(tmp_path / "s.toml")
