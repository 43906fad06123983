#!/usr/bin/env python3
"""Print a JSON record that names the radio of each burst: the flowgraph of identify.grc, written by hand."""

import argparse
import sys

from gnuradio import gr, rfsei


def identify(model: str, radio: str | None, rate: float, frequency: float, duration: float | None) -> None:
    classifier = rfsei.sei_classifier(model)
    radio = radio or rfsei.demo_fleet_recording()
    recorded = rfsei.recorded_rate(radio)
    source = rfsei.radio_source(radio, recorded or rate, None if recorded else frequency, duration=duration)
    detector = rfsei.energy_detector(source.sample_rate, lossless=bool(recorded))  # a radio cannot wait
    printer = rfsei.record_sink()

    flowgraph = gr.top_block()
    flowgraph.connect(source, detector)
    flowgraph.msg_connect(detector, "signals", classifier, "signals")
    flowgraph.msg_connect(classifier, "records", detector, "done")
    flowgraph.msg_connect(classifier, "records", printer, "records")
    flowgraph.run()  # Ctrl-C stops it cleanly


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--model", default=rfsei.demo_emitter_model(), help="from rfsei train emitters")
    parser.add_argument("--radio", help="uhd for a USRP, or a recording; by default, simulated radios")
    parser.add_argument("--rate", type=float, default=250e3, help="of a radio")
    parser.add_argument("--frequency", type=float, default=416.4e6, help="of a radio")
    parser.add_argument("--duration", type=float, help="in seconds; by default, until the end or Ctrl-C")
    try:
        identify(**vars(parser.parse_args()))
    except rfsei.RfseiError as error:
        sys.exit(str(error))
