"""Our fields in an ONNX model's metadata, each as JSON."""

import json
from collections.abc import Mapping
from typing import Any

PREFIX = "rfsei."


def encode_fields(kind: str, version: int, fields: Mapping[str, object]) -> dict[str, str]:
    named = {"kind": kind, "format_version": version, **fields}
    return {PREFIX + name: json.dumps(value) for name, value in named.items()}


def read_field(metadata: Mapping[str, str], name: str) -> Any:
    try:
        return json.loads(metadata[PREFIX + name])
    except (KeyError, ValueError):
        raise ValueError(f"its metadata has no readable {PREFIX}{name}") from None


def check_kind(metadata: Mapping[str, str], kind: str, version: int) -> None:
    """Raise ValueError, with the reason, unless the model is of that kind, and of that format or an earlier one."""
    if (found := read_field(metadata, "kind")) != kind:
        raise ValueError(f"it is a model of kind {found!r}, not {kind!r}")
    if (found := read_field(metadata, "format_version")) not in range(1, version + 1):
        raise ValueError(f"its format version is {found!r}, and this program reads up to version {version}")
