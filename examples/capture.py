#!/usr/bin/env python3
"""Record a radio to SigMF: the flowgraph of capture.grc, written by hand."""

import argparse
import sys

from gnuradio import gr, rfsei


def capture(out: str, radio: str, rate: float | None, frequency: float | None, duration: float) -> None:
    source = rfsei.radio_source(radio, rate, frequency, duration=duration or None)
    recorder = rfsei.sigmf_sink(out, source.sample_rate)

    flowgraph = gr.top_block()
    flowgraph.connect(source, recorder)
    flowgraph.run()  # Ctrl-C stops it cleanly
    print(f"Wrote {recorder.path}", file=sys.stderr)


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--out", default="capture", help="the recording's name, which must be new")
    parser.add_argument("--radio", default="demo", help="uhd for a USRP; by default, a simulated band")
    parser.add_argument("--rate", type=float, help="by default, one that suits the radio")
    parser.add_argument("--frequency", type=float)
    parser.add_argument("--duration", type=float, default=0.04, help="in seconds; 0 to run until Ctrl-C")
    try:
        capture(**vars(parser.parse_args()))
    except rfsei.RfseiError as error:
        sys.exit(str(error))
