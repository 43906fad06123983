#!/usr/bin/env python3
"""Show how the names of bursts hold up under noise: snr_sweep.grc with more branches, and a table at the end."""

import argparse
import sys

from gnuradio import analog, gr, rfsei

CLEAN_DB = 100
SNRS_DB = (CLEAN_DB, 20, 10, 0, -10)


def sweep(model: str, squelch: float, radio: str | None, rate: float, frequency: float, duration: float | None) -> None:
    radio = radio or rfsei.demo_fleet_recording()
    recorded = rfsei.recorded_rate(radio)
    source = rfsei.radio_source(radio, recorded or rate, None if recorded else frequency, duration=duration)
    tagger = analog.pwr_squelch_cc(squelch, 0.05, 0, False)

    flowgraph, records = gr.top_block(), {snr_db: [] for snr_db in SNRS_DB}
    flowgraph.connect(source, tagger)
    for seed, snr_db in enumerate(SNRS_DB):
        classifier = rfsei.sei_classifier(model, closed_set=True)
        length = classifier.model.frame_length
        noise, framer = rfsei.noise_injector(snr_db, length, seed), rfsei.framer(length, only_bursts=True)
        flowgraph.connect(tagger, noise, framer, classifier)
        flowgraph.msg_connect(classifier, "records", rfsei.record_sink(records[snr_db].append), "records")
    flowgraph.run()  # Ctrl-C stops it cleanly

    clean = {(record.sample_start, record.emitter) for record in records.pop(CLEAN_DB)}
    for snr_db, found in records.items():
        same = sum((record.sample_start, record.emitter) in clean for record in found)
        print(f"{snr_db:4} dB: {same} of {len(found)} bursts keep the name that they have with no added noise")


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--model", default=rfsei.demo_emitter_model(), help="from rfsei train emitters")
    parser.add_argument("--squelch", type=float, default=-40, help="in dBFS, between the noise and the bursts")
    parser.add_argument("--radio", help="uhd for a USRP, or a recording; by default, simulated radios")
    parser.add_argument("--rate", type=float, default=250e3, help="of a radio")
    parser.add_argument("--frequency", type=float, default=416.4e6, help="of a radio")
    parser.add_argument("--duration", type=float, help="in seconds; by default, until the end or Ctrl-C")
    try:
        sweep(**vars(parser.parse_args()))
    except rfsei.RfseiError as error:
        sys.exit(str(error))
