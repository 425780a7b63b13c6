"""What bfs must print and write."""

import sys
from pathlib import Path

import numpy as np

graph = np.fromfile(sys.argv[1], np.int32)
nodes = int(graph[0])
first_edge, targets = graph[1 : nodes + 2], graph[nodes + 2 :]
origins = np.repeat(np.arange(nodes), np.diff(first_edge))

cost = np.full(nodes, -1)
frontier, level = np.array([0]), 0
while frontier.size:
    cost[frontier] = level
    neighbours = targets[(cost == level)[origins]]
    frontier, level = neighbours[cost[neighbours] < 0], level + 1

print(f"Searching {nodes} nodes and {len(targets)} edges")
lines = [f"checksum: {np.arange(1, nodes + 1) @ cost}\n"]
lines += (f"{node}) cost: {cost[node]}\n" for node in range(0, nodes, nodes // 500 + 1))
Path("result.log").write_text("".join(lines))
