"""ONNX Runtime, set up to share a few cores with a flowgraph."""

from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any

import numpy as np
from numpy.typing import ArrayLike

from ..errors import RfseiError
from ..files import PathLike

FATAL_ONLY = 4
LARGEST_MODEL = 256 << 20  # bytes
KNOWN_ANSWER_TOLERANCE = 0.02  # CPUs round differently


def open_session(model: bytes) -> Any:
    """Return a session that works in its caller's thread alone. Raise ValueError if it cannot be made."""
    import onnxruntime  # a scan without a model does not wait for it

    options = onnxruntime.SessionOptions()
    options.intra_op_num_threads = options.inter_op_num_threads = 1
    options.log_severity_level = FATAL_ONLY  # anything less comes back as an exception as well
    for pool in ("intra_op", "inter_op"):
        options.add_session_config_entry(f"session.{pool}.allow_spinning", "0")
    try:
        return onnxruntime.InferenceSession(model, options, ["CPUExecutionProvider"], enable_fallback=False)
    except Exception as error:  # its exceptions have no narrower base in common
        raise ValueError(f"ONNX Runtime cannot load it ({str(error).strip()})") from error


def check_known_answer(answer: ArrayLike, stored: ArrayLike) -> None:
    """Raise ValueError unless a model answers a fixed input as it did when it was saved."""
    if np.shape(answer) != np.shape(stored) or not np.allclose(answer, stored, rtol=0, atol=KNOWN_ANSWER_TOLERANCE):
        raise ValueError("it fails its known-answer check, so its weights or this program's features have changed")


@contextmanager
def refusing_bad_model(path: PathLike, kind: str, command: str) -> Iterator[None]:
    """Turn a failure to load a model into one message, which names the command that makes such a model."""
    try:
        if (size := Path(path).stat().st_size) > LARGEST_MODEL:
            raise ValueError(f"it is {size:,} bytes, over the limit of {LARGEST_MODEL >> 20} MiB")
        yield
    except OSError as error:
        raise RfseiError(f"{path}: cannot be read ({error.strerror}). Give the path of an ONNX model.") from error
    except ValueError as error:
        raise RfseiError(f"{path}: is not a usable {kind} model: {error}. Make one with `{command}`.") from error
