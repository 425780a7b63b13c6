"""What b+tree must print. A sorted array stands for the tree."""

import sys

import numpy as np

records = np.fromfile(sys.argv[1], np.int32, offset=4).reshape(-1, 2)
queries = np.fromfile(sys.argv[2], np.int32, offset=4)
keys, values = records[records[:, 0].argsort()].T

after = np.searchsorted(keys, queries, "right")
answers = {
    "point": np.where(keys[after - 1] == queries, values[after - 1], -1),
    "range": np.searchsorted(keys, queries + int(sys.argv[3]), "right") - after,
}
for kind, found in answers.items():
    print(f"{len(queries)} {kind} queries, checksum {(np.arange(len(found)) % 1000 + 1) @ found}")
    for key, answer in zip(queries[:20], found, strict=False):
        print(f"  {key}: {answer}")
