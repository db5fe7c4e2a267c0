"""LaBSE in sentence-transformers. Arguments: LINES VECTORS.npy SECONDS_FILE DEVICE"""

import sys
import time
from pathlib import Path

import numpy as np
from sentence_transformers import SentenceTransformer

model = SentenceTransformer("sentence-transformers/LaBSE", device=sys.argv[4])
model.encode(["Ready."])
start = time.perf_counter()
vectors = model.encode(Path(sys.argv[1]).read_text("utf-8").split("\n")[:-1])
Path(sys.argv[3]).write_text(str(time.perf_counter() - start))
np.save(sys.argv[2], vectors)
