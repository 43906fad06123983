#!/usr/bin/env python3
"""Store one radio's bursts as training data: the flowgraph of export_frames.grc, written by hand."""

import argparse
import sys

from gnuradio import gr, rfsei


def export(out: str, emitter: str, radio: str | None, rate: float, frequency: float, duration: float | None) -> None:
    radio = radio or rfsei.demo_fleet_recording(radios=1)
    recorded = rfsei.recorded_rate(radio)
    source = rfsei.radio_source(radio, recorded or rate, None if recorded else frequency, duration=duration)
    detector = rfsei.energy_detector(source.sample_rate, lossless=bool(recorded))  # a radio cannot wait
    sink = rfsei.dataset_sink(out, source.sample_rate, emitter)

    flowgraph = gr.top_block()
    flowgraph.connect(source, detector)
    flowgraph.msg_connect(detector, "signals", sink, "signals")
    flowgraph.msg_connect(sink, "records", detector, "done")
    flowgraph.run()  # Ctrl-C stops it cleanly
    print(f"Stored {sink.bursts} bursts of {emitter} in {out}")


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--out", default="frames", help="the folder, which must be new")
    parser.add_argument("--emitter", default="radio_00", help="the name of the one radio that is on")
    parser.add_argument("--radio", help="uhd for a USRP, or a recording; by default, simulated radios")
    parser.add_argument("--rate", type=float, default=250e3, help="of a radio")
    parser.add_argument("--frequency", type=float, default=416.4e6, help="of a radio")
    parser.add_argument("--duration", type=float, help="in seconds; by default, until the end or Ctrl-C")
    try:
        export(**vars(parser.parse_args()))
    except rfsei.RfseiError as error:
        sys.exit(str(error))
