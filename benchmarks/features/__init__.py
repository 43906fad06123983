"""What `benchmarks/everything.py` times. Each feature's module has a list of `CASES`."""
