"""Sweeping a range for hours, and turning any records into a report of who transmits where."""
