"""Separation by direction, with several antennas. docs/array.md describes the method."""
