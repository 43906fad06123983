import shutil
from pathlib import Path

from gnuradio.rfsei.confusion import analyse
from gnuradio.rfsei.studies.spec import read_spec
from gnuradio.rfsei.studies.study import Study

STORED = Path(__file__).parents[1] / "formats" / "study-1"


def test_a_version_1_study_still_opens(tmp_path):
    (analysis,) = analyse(STORED / "predictions.csv")
    assert (analysis.model, analysis.frames, analysis.bursts) == ("default, 25 to 35 dB", 8, 8)
    assert analysis.curves["accuracy"].tolist() == [1]
    (tmp_path / "s.toml").write_text("[fleet]\nradios = 2\nreceivers = 1\nbursts = 4\nframes = 1")
    assert len(Study(read_spec(tmp_path / "s.toml"), shutil.copytree(STORED, tmp_path / "study")).unfinished()) == 1
