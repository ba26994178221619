"""onnxruntime at fp32 on one thread as a peer: `embed.py MODEL_FOLDER`, after `export_onnx.py`.

Prints onnxruntime's version, then answers each JSON string on stdin with its vector.
"""

import json
import sys
from pathlib import Path

import numpy as np
import onnxruntime
from tokenizers import Tokenizer


def main() -> None:
    folder = Path(sys.argv[1])
    description = Tokenizer.from_file(str(folder / "tokenizer.json"))
    description.padding = description.truncation = None
    tokenizer = description.compile()
    options = onnxruntime.SessionOptions()
    options.intra_op_num_threads = 1
    session = onnxruntime.InferenceSession(folder / "model.onnx", options)
    print(onnxruntime.__version__, flush=True)
    for line in sys.stdin:
        ids = np.array([tokenizer.encode(json.loads(line)).ids], dtype=np.int64)
        state = session.run(None, {"input_ids": ids})[0][0]
        print(json.dumps({"tokens": ids.size, "vector": (state / np.linalg.norm(state)).tolist()}), flush=True)


if __name__ == "__main__":
    main()
