"""What nn must print."""

import sys
from pathlib import Path

import numpy as np

database, k, latitude, longitude = sys.argv[1], int(sys.argv[2]), *map(float, sys.argv[3:])
records = np.array(Path(database).read_text().split()).reshape(-1, 3)
squares = ((records[:, 1:].astype(float) - (latitude, longitude)) ** 2).sum(axis=1)
distances = np.sqrt(squares)

print(f"The {k} nearest of {len(records)} storms:", file=sys.stderr)
for index in np.argsort(squares, kind="stable")[:k]:
    print(f"{records[index, 0]} --> {distances[index]:.6f}", file=sys.stderr)
print(f"mean distance: {distances.mean():.6f}", file=sys.stderr)
