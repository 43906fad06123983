import numpy as np
from matplotlib.image import imread

from gnuradio.rfsei.display.plot import plot
from gnuradio.rfsei.record import UNKNOWN, Record
from gnuradio.rfsei.recordings import open_recording, write_recording
from gnuradio.rfsei.standards import PACKAGES


def test_a_full_legend_and_a_dial_leave_room_for_the_spectrogram(tmp_path):
    recording = open_recording(write_recording(tmp_path / "a", np.zeros(1000, np.complex64), 1e6))
    place = {"sample_start": 0, "sample_count": 100, "duration_s": 1e-4, "offset_hz": 0, "bandwidth_hz": 1e5}
    heard = {"snr_db": 20, "power_dbfs": -30, "azimuth_deg": 120, "azimuth_fit": 1}
    records = [Record(signal_id=0, label=label, **place, **heard) for label in (*PACKAGES, UNKNOWN)]
    plot(tmp_path / "a.png", [(recording, records)])
    assert np.mean(imread(tmp_path / "a.png")[..., :3].max(-1) < 0.1) > 0.35
