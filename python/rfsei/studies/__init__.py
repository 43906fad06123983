"""Testing a model over SNR, and grids of trainings and tests. docs/studies.md describes both."""
