"""What heartwall must print and write."""

import sys
from pathlib import Path

import numpy as np
from numpy.lib.stride_tricks import sliding_window_view

HALF = 12

name, reach = sys.argv[1], int(sys.argv[2])
frames, size, points = map(int, np.fromfile(name, np.int32, 3))
places = np.fromfile(name, np.int32, 2 * points, offset=12).reshape(points, 2)
video = np.fromfile(name, np.uint8, offset=12 + 8 * points).reshape(frames, size, size)


def cut(frame: np.ndarray, place: np.ndarray, half: int) -> np.ndarray:
    y, x = place
    return frame[y - half : y + half + 1, x - half : x + half + 1].astype(np.int32)


templates = [cut(video[0], place, HALF) for place in places]
margin = reach + HALF
lines = []
for number in range(1, frames):
    lines.append(f"frame {number}\n")
    for point, template in enumerate(templates):
        area = cut(video[number], places[point], margin)
        differences = sliding_window_view(area, template.shape) - template
        scores = np.einsum("ijyx,ijyx->ij", differences, differences)
        shift = np.array(np.unravel_index(scores.argmin(), scores.shape)) - reach
        y, x = places[point] = np.clip(places[point] + shift, margin, size - margin - 1)
        lines.append(f"point {point} at {y} {x}, score {scores.min()} of {scores.sum()}\n")

Path("result.log").write_text("".join(lines))
print(f"Tracked {points} points through {frames} frames")
