"""The block gives the records of a scan."""

import numpy as np
from array_scenes import LINE, RATE, cell, packets, received, scanned, wave
from flowgraphs import run, stream, wire
from gnuradio import rfsei

from gnuradio.rfsei.blocks.mmse_beamformer import mmse_beamformer


def test_the_block_gives_the_records_of_a_scan(rng):
    samples = np.tile(received(rng, (cell(rng)[0], 20, wave(-20)), (packets(rng), 20, wave(40))), (3, 1))
    beamformer = mmse_beamformer(RATE, LINE)
    flowgraph, records = wire(stream(samples[:, 0]), beamformer, rfsei.hybrid_classifier("expert"))
    for channel in (1, 2, 3):
        flowgraph.connect(stream(samples[:, channel]), (beamformer, channel))
    run(flowgraph)
    closed = [record for record in records if record.state == "closed"]
    assert [round(record.azimuth_deg) for record in closed] == [40] * 9 + [-20]
    assert closed == scanned(samples)
