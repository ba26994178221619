"""Exports an encoder to ONNX at fp32: `export_onnx.py MODEL_FOLDER` writes `model.onnx` there.

The graph gives the first token's state, which is the default model's vector.
"""

import sys
from pathlib import Path

import torch
from transformers import AutoModel


class FirstState(torch.nn.Module):
    def __init__(self, folder: Path) -> None:
        super().__init__()
        self.encoder = AutoModel.from_pretrained(folder, dtype=torch.float32)

    def forward(self, input_ids: torch.Tensor) -> torch.Tensor:
        return self.encoder(input_ids).last_hidden_state[:, 0]


def main() -> None:
    folder = Path(sys.argv[1])
    example = torch.ones((1, 300), dtype=torch.int64)
    any_length = {"input_ids": {1: torch.export.Dim.DYNAMIC}}
    program = torch.onnx.export(FirstState(folder).eval(), (example,), dynamic_shapes=any_length)
    program.save(folder / "model.onnx")


if __name__ == "__main__":
    main()
