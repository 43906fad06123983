import numpy as np
import pytest

from gnuradio.rfsei.display import spectrogram as module
from gnuradio.rfsei.recordings import open_recording, write_recording


@pytest.mark.parametrize(("count", "columns"), [(4000, 1200), (900_000, 1200), (900_000, 20)])
def test_a_tone_is_drawn_at_its_time_frequency_and_level(tmp_path, monkeypatch, count, columns):
    monkeypatch.setattr(module, "COLUMNS", columns)  # few, as in a long recording, which is read in part
    times = np.arange(count)
    tone = 0.1 * 1j ** (times % 4) * ((times >= 0.6 * count) & (times < 0.8 * count))
    levels = module.spectrogram(open_recording(write_recording(tmp_path / "a", tone, 1e6)))
    line = levels[:, 3 * levels.shape[1] // 4]
    on = np.flatnonzero(line > -26)
    assert np.array([on[0], on[-1] + 1]) / len(levels) == pytest.approx([0.6, 0.8], abs=0.01)
    assert line.max() == levels.max() == pytest.approx(-20, abs=0.01)


@pytest.mark.parametrize("samples", [[], [1], [1e30] + [0] * 9999])
def test_odd_recordings_give_finite_levels(tmp_path, samples):
    recording = open_recording(write_recording(tmp_path / "a", np.array(samples), 1e6))
    assert np.isfinite(module.spectrogram(recording)).all()
