"""What srad_v2 must print when it is built with -DOUTPUT."""

import sys

import numpy as np

rows, columns, corner = map(int, sys.argv[1:4])
step, iterations, seed = float(sys.argv[4]), int(sys.argv[5]), int(sys.argv[6])

bits = np.arange(seed, seed + rows * columns, dtype=np.uint32) * np.uint32(2654435761)
bits = (bits ^ (bits >> 15)) * np.uint32(2246822519)
matrix = np.exp((bits >> 22).astype(np.float32) / 1024).reshape(rows, columns)
up, down = np.maximum(np.arange(rows) - 1, 0), np.minimum(np.arange(rows) + 1, rows - 1)
left, right = np.maximum(np.arange(columns) - 1, 0), np.minimum(np.arange(columns) + 1, columns - 1)

for _ in range(iterations):
    sample = matrix[:corner, :corner].astype(float)
    q0 = float(sample.var() / sample.mean() ** 2)
    slopes = [
        near - matrix for near in (matrix[up], matrix[down], matrix[:, left], matrix[:, right])
    ]
    curvature = sum(slopes) / matrix
    q = (sum(s * s for s in slopes) / matrix**2 / 2 - curvature**2 / 16) / (1 + curvature / 4) ** 2
    c = np.clip(q0 * (1 + q0) / (q0 * q0 + q), 0, 1)
    weights = c, c[down], c, c[:, right]
    matrix += step / 4 * sum(w * s for w, s in zip(weights, slopes, strict=True))

for index, row in enumerate(matrix.astype(float)):
    print(f"{index}: {(row**2).mean():.6f} {row[index % columns]:.6f}")
print("Computation done")
