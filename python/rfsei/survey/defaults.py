"""The defaults that the library and the command share. It imports nothing heavy."""

DWELL_S = 0.12  # holds a WiFi beacon, which comes every 102.4 ms
SETTLE_S = 0.005  # besides what the driver discards
CLIP_LIMIT_MB = 500.0
