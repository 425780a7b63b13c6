"""What srad_v1 must print and write."""

import sys
from pathlib import Path

import numpy as np

THUMBNAIL = 64

size, iterations, step = int(sys.argv[2]), int(sys.argv[3]), float(sys.argv[4])
_, shape, _, data = Path(sys.argv[1]).read_bytes().split(b"\n", 3)
width, height = map(int, shape.split())
picture = np.frombuffer(data, np.uint8).reshape(height, width)
image = np.exp(picture[np.ix_(np.arange(size) % height, np.arange(size) % width)] / np.float32(255))

for _ in range(iterations):
    speckle = float(image.var(dtype=float) / image.mean(dtype=float) ** 2)
    padded = np.pad(image, 1, "edge")
    north, south = padded[:-2, 1:-1] - image, padded[2:, 1:-1] - image
    west, east = padded[1:-1, :-2] - image, padded[1:-1, 2:] - image
    gradient = (north**2 + south**2 + west**2 + east**2) / image**2
    laplacian = (north + south + west + east) / image
    variation = (gradient / 2 - laplacian**2 / 16) / (1 + laplacian / 4) ** 2
    c = np.pad(np.clip(speckle * (1 + speckle) / (speckle**2 + variation), 0, 1), (0, 1), "edge")
    image += step / 4 * (c[:-1, :-1] * (north + west) + c[1:, :-1] * south + c[:-1, 1:] * east)

block = size // THUMBNAIL
blocks = image[: THUMBNAIL * block, : THUMBNAIL * block].reshape(THUMBNAIL, block, THUMBNAIL, block)
greys = np.log(blocks.mean(axis=(1, 3), dtype=float)).ravel() * 65535
np.savetxt(
    "image_out.pgm", greys, "%.0f", header=f"P2\n{THUMBNAIL} {THUMBNAIL}\n65535", comments=""
)
print(f"Diffused {size} by {size} pixels {iterations} times")
