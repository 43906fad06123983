#!/usr/bin/env python3
"""Separate signals by direction, and print their records: the flowgraph of beamform.grc, written by hand."""

import argparse
import sys

from gnuradio import gr, rfsei


def beamform(
    radio: str | None, array: str, calibration: str | None, rate: float | None, frequency: float | None
) -> None:
    name = radio or rfsei.demo_array_recording()
    channels = len(rfsei.Geometry.parse(array).points)
    source = rfsei.radio_source(name, rate, frequency, channels=channels)
    is_file = bool(rfsei.recorded_rate(name))
    beamformer = rfsei.mmse_beamformer(source.sample_rate, array, calibration=calibration, lossless=is_file)
    classifier, printer = rfsei.hybrid_classifier(), rfsei.record_sink()

    flowgraph = gr.top_block()
    for channel in range(channels):
        flowgraph.connect((source, channel), (beamformer, channel))
    flowgraph.msg_connect(beamformer, "signals", classifier, "signals")
    flowgraph.msg_connect(classifier, "records", beamformer, "done")
    flowgraph.msg_connect(classifier, "records", printer, "records")
    flowgraph.run()


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--radio", help="uhd for a USRP, or a recording; by default, a simulated one")
    parser.add_argument("--array", default="0,0.5,1,1.5", help="each antenna's position, in wavelengths")
    parser.add_argument("--calibration", help="a file from rfsei calibrate")
    parser.add_argument("--rate", type=float, help="by default, one that suits the radio")
    parser.add_argument("--frequency", type=float)
    try:
        beamform(**vars(parser.parse_args()))
    except rfsei.RfseiError as error:
        sys.exit(str(error))
