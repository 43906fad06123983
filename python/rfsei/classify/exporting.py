"""A PyTorch network as an ONNX graph that takes batches of any size."""

import io
import warnings
from collections.abc import Mapping, Sequence

import onnx
import torch
from torch import Tensor, nn

OPSET, IR_VERSION = 17, 8


def to_onnx(network: nn.Module, inputs: Mapping[str, Tensor], outputs: Sequence[str]) -> onnx.ModelProto:
    written = io.BytesIO()
    with warnings.catch_warnings(action="ignore"):  # that this exporter is old, and about tracing LSTMs
        torch.onnx.export(
            network,
            tuple(inputs.values()),
            written,  # type: ignore[arg-type]
            input_names=list(inputs),
            output_names=list(outputs),
            dynamic_axes={name: {0: "batch"} for name in (*inputs, *outputs)},
            opset_version=OPSET,
            dynamo=False,  # the newer exporter takes many seconds, and writes source paths into the file
        )
    model = onnx.load_from_string(written.getvalue())
    model.ir_version = IR_VERSION
    return model
