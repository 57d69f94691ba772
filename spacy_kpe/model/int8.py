"""An 8-bit copy of an encoder on ONNX Runtime. It lives in memory, and is never saved."""

import logging
import os
import tempfile
import warnings
from pathlib import Path
from typing import Any

import numpy as np
import torch
from torch import Tensor, nn

from .adapter import without_adapter
from .windows import Window


class _LastLayer(nn.Module):
    def __init__(self, encoder: nn.Module) -> None:
        super().__init__()
        self.encoder = encoder

    def forward(self, ids: Tensor) -> Tensor:
        return self.encoder(input_ids=ids).last_hidden_state


class Int8Encoder:
    def __init__(self) -> None:
        try:
            import onnxruntime.quantization  # noqa: F401
        except ImportError:
            raise ValueError('int8 needs the `int8` extra: pip install ".[int8]"') from None
        self._sessions: dict[int, Any] = {}  # by process, since one does not survive a fork

    def __getstate__(self) -> dict[str, Any]:
        return {"_sessions": {}}

    def encode(self, encoder: Any, windows: list[Window]) -> list[Tensor]:
        """One window at a time: activations share a scale, so a batch would change the result."""
        if encoder.device.type != "cpu":
            raise ValueError("int8 is a CPU mode. On a GPU, set int8 to false.")
        if os.getpid() not in self._sessions:
            self._sessions[os.getpid()] = _make_session(encoder)
        session = self._sessions[os.getpid()]
        rows = []
        for window in windows:
            (hidden,) = session.run(None, {"ids": np.array([window.ids], dtype=np.int64)})
            rows.append(torch.from_numpy(hidden[0, window.wanted]))
        return rows


def _make_session(encoder: nn.Module) -> Any:
    import onnxruntime
    from onnxruntime.quantization import quantize_dynamic

    with tempfile.TemporaryDirectory() as folder, warnings.catch_warnings():
        # Both tools print advice that is meant for this code and not for its users.
        warnings.simplefilter("ignore")
        muted = logging.root.manager.disable
        logging.disable(logging.WARNING)
        full, small = Path(folder, "float32.onnx"), Path(folder, "int8.onnx")
        try:
            torch.onnx.export(
                _LastLayer(without_adapter(encoder)).eval(),
                (torch.full((1, 8), 5),),
                full,
                input_names=["ids"],
                dynamic_axes={"ids": {1: "length"}},
                dynamo=False,
            )
            # Without the reduced range, sums overflow on processors that lack VNNI.
            quantize_dynamic(
                full, small, op_types_to_quantize=["MatMul"], per_channel=True, reduce_range=True
            )
        finally:
            logging.disable(muted)
        options = onnxruntime.SessionOptions()
        options.intra_op_num_threads = torch.get_num_threads()
        return onnxruntime.InferenceSession(small, options, ["CPUExecutionProvider"])
