"""Tell what is on the air: detect signals, name their standard, and prove it."""

from importlib import import_module
from typing import Any

__version__ = "0.3.0"

# Name, and the module that holds it. They load on first use, so only a flowgraph imports GNU Radio's runtime.
_EXPORTS = {
    "energy_detector": "blocks.energy_detector",
    "standard_classifier": "blocks.classifiers",
    "hybrid_classifier": "blocks.classifiers",
    "lte_sink": "blocks.sinks",
    "nr_sink": "blocks.sinks",
    "nbiot_sink": "blocks.sinks",
    "wifi_sink": "blocks.sinks",
    "ble_sink": "blocks.sinks",
    "scanner": "blocks.scanner",
    "sigmf_source": "blocks.sigmf_source",
    "sigmf_sink": "blocks.sigmf_sink",
    "record_sink": "blocks.record_sink",
    "radio_source": "blocks.radio_source",
    "waterfall": "blocks.waterfall",
    "mmse_beamformer": "blocks.mmse_beamformer",
    "framer": "blocks.framer",
    "noise_injector": "blocks.noise_injector",
    "dataset_sink": "blocks.dataset_sink",
    "sei_classifier": "blocks.sei_classifier",
    "record_from_pdu": "blocks.pdus",
    "demo_recording": "blocks.companion",
    "Analyser": "classify.hybrid",
    "Antennas": "sensing.array.antennas",
    "Calibration": "sensing.array.calibration",
    "EmitterIdentifier": "emitters.identifying",
    "EmitterModel": "emitters.model",
    "Geometry": "sensing.array.geometry",
    "RadioSettings": "radios",
    "Record": "record",
    "RfseiError": "errors",
    "Scan": "scan",
    "demo_array_recording": "simulate.array_scene",
    "demo_emitter_model": "emitters.demo",
    "demo_fleet_recording": "emitters.demo",
    "Survey": "survey.sweeping",
    "SurveySettings": "survey.sweeping",
    "write_report": "survey.report",
    "open_array": "recordings",
    "open_radio": "radios",
    "recorded_rate": "radios",
    "open_recording": "recordings",
    "scan_samples": "scan",
}


def __getattr__(name: str) -> Any:
    if name not in _EXPORTS:
        raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
    return getattr(import_module(f".{_EXPORTS[name]}", __name__), name)


def __dir__() -> list[str]:
    return sorted(_EXPORTS)
