"""Scanning and recording a radio, which cannot be made to wait. docs/live.md describes what happens when behind."""
