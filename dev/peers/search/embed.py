"""onnxruntime at fp32 on one thread as a peer: `embed.py MODEL_FOLDER`.

Prints onnxruntime's version, then answers each JSON string on stdin with its vector. A text over
256 tokens is cut, as sentence-transformers does.
"""

import json
import sys
from pathlib import Path

import numpy as np
import onnxruntime
from tokenizers import Tokenizer, Truncation


def main() -> None:
    folder = Path(sys.argv[1])
    description = Tokenizer.from_file(str(folder / "tokenizer.json"))
    description.padding = None
    description.truncation = Truncation(max_length=256)
    tokenizer = description.compile()
    options = onnxruntime.SessionOptions()
    options.intra_op_num_threads = 1
    session = onnxruntime.InferenceSession(folder / "onnx/model.onnx", options)
    print(onnxruntime.__version__, flush=True)
    for line in sys.stdin:
        ids = np.array([tokenizer.encode(json.loads(line)).ids], dtype=np.int64)
        inputs = {"input_ids": ids, "attention_mask": np.ones_like(ids), "token_type_ids": np.zeros_like(ids)}
        mean = session.run(None, inputs)[0][0].mean(axis=0)
        print(json.dumps({"tokens": ids.size, "vector": (mean / np.linalg.norm(mean)).tolist()}), flush=True)


if __name__ == "__main__":
    main()
