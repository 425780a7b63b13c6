"""What pathfinder must print."""

import sys

import numpy as np

rows, columns = map(int, sys.argv[1:3])
wall = np.fromfile(sys.argv[3], np.uint8).reshape(rows, columns)

cost = wall[0].astype(np.int64)
for row in wall[1:]:
    padded = np.pad(cost, 1, "edge")
    cost = row + np.minimum(cost, np.minimum(padded[:-2], padded[2:]))

print(f"cheapest path: {cost.min()}\nchecksum: {np.arange(1, columns + 1) @ cost}")
for column in range(0, columns, columns // 200 + 1):
    print(f"{column}: {cost[column]}")
