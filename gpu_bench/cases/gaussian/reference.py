"""What gaussian must print."""

import sys

import numpy as np

n = int(np.fromfile(sys.argv[1], np.int32, 1)[0])
system = np.fromfile(sys.argv[1], np.float32, offset=4).reshape(n + 1, n).astype(float)

print(f"The solution of {n} equations:")
np.savetxt(sys.stdout, np.linalg.solve(system[:n], system[n]), "%.6f")
