import os
import sys

import numpy as np
import pytest
from flowgraphs import RATE, command
from scenes import white

from gnuradio.rfsei.live.waterfall import BINS, ROWS, Waterfall

DRAW = """
import numpy as np
from flowgraphs import RATE, packets, run, stream, wire
from gnuradio import rfsei
from PyQt5.QtWidgets import QApplication
application = QApplication([])
source, scanner = stream(packets(np.random.default_rng(0), [0.03], 0.04)), rfsei.ble_sink(RATE)
flowgraph, _ = wire(source, scanner)
flowgraph.connect(source, view := rfsei.waterfall(RATE, span=0.04))
flowgraph.msg_connect(scanner, "records", view, "records")
run(flowgraph)
widget = view.widget()
widget.resize(888, 454)
widget.grab().save("view.png")
"""


@pytest.mark.parametrize("span_s", [0.004, 0.1, 1.0])
def test_a_tone_is_drawn_at_its_time_and_frequency_however_the_stream_is_cut(span_s, rng):
    count = round(span_s * RATE / ROWS) * ROWS
    samples = white(rng, count) / 100
    samples[count // 2 :] += np.exp(0.5j * np.pi * np.arange(count - count // 2))
    views = []
    for parts in (1, 37):
        waterfall = Waterfall()
        waterfall.tune(0, RATE, None, span_s)
        for part in np.array_split(samples, parts):
            waterfall.push(part)
        views.append(waterfall.view())
    assert (views[0].start, views[0].stop) == (0, count)
    assert np.array_equal(views[0].levels_db, views[1].levels_db)
    tone = views[0].levels_db[:, BINS * 3 // 4]
    assert (tone[: ROWS // 2].max() < -50, tone[-100:]) == (True, pytest.approx(0, abs=0.1))


def test_a_packets_box_is_drawn_around_it(tmp_path):
    from matplotlib.image import imread

    paths = os.pathsep.join(sys.path)
    result = command(
        sys.executable, "-c", DRAW, cwd=tmp_path, env=os.environ | {"QT_QPA_PLATFORM": "offscreen", "PYTHONPATH": paths}
    )
    assert result.returncode == 0, result.stderr
    rows, columns = np.nonzero(np.ptp(imread(tmp_path / "view.png")[10:410, 76:876, :3], axis=2) > 0.5)
    assert rows.max() == pytest.approx(100, abs=4)  # a quarter of the way down from now
    assert (columns.min(), columns.max()) == (pytest.approx(495, abs=15), pytest.approx(705, abs=15))  # 1 MHz up
