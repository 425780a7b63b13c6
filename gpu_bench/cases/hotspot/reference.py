"""What hotspot must print when it is built with -DOUTPUT."""

import sys

import numpy as np

rows, columns, steps = map(int, sys.argv[1:4])
heat, power = (np.fromfile(name, np.float32).reshape(rows, columns) for name in sys.argv[4:])

for _ in range(steps):
    padded = np.pad(heat, 1, "edge")
    vertical = padded[:-2, 1:-1] + padded[2:, 1:-1] - 2 * heat
    horizontal = padded[1:-1, :-2] + padded[1:-1, 2:] - 2 * heat
    heat = heat + 0.5 * (power + 0.15 * vertical + 0.2 * horizontal + 0.002 * (80 - heat))

for index, row in enumerate(heat):
    print(f"row {index}: mean {row.mean(dtype=float):.4f}, diagonal {row[index % columns]:.4f}")
