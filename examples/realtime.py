#!/usr/bin/env python3
"""Label and prove the signals on a radio, and print a JSON record for each: realtime.grc without its window."""

import argparse
import sys

from gnuradio import gr, rfsei


def classify(radio: str, rate: float | None, frequency: float | None, duration: float) -> None:
    source = rfsei.radio_source(radio, rate, frequency, duration=duration or None)
    scanner = rfsei.scanner(source.sample_rate, lossless=bool(rfsei.recorded_rate(radio)))  # a radio cannot wait
    printer = rfsei.record_sink(announcements=True)

    flowgraph = gr.top_block()
    flowgraph.connect(source, scanner)
    flowgraph.msg_connect(scanner, "records", printer, "records")
    flowgraph.run()  # Ctrl-C stops it cleanly


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--radio", default="demo", help="uhd for a USRP; by default, a simulated band")
    parser.add_argument("--rate", type=float, help="by default, one that suits the radio")
    parser.add_argument("--frequency", type=float)
    parser.add_argument("--duration", type=float, default=0.2, help="in seconds; 0 to run until Ctrl-C")
    try:
        classify(**vars(parser.parse_args()))
    except rfsei.RfseiError as error:
        sys.exit(str(error))
