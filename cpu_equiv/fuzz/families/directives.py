"""The loop directives that several families put around their loops."""

from __future__ import annotations

import re
from collections.abc import Sequence

from cpu_equiv.fuzz.recipes import Chooser
from cpu_equiv.fuzz.samples import pragma

_NAMES = (
    *("parallel for", "for", "simd", "parallel for simd", "taskloop", "parallel loop"),
    *("teams distribute parallel for", "target teams distribute parallel for"),
    *("target teams distribute", "target parallel for", "target teams loop", "target simd"),
)
KERNELS = ("target", "target teams distribute parallel for num_teams(2)", "target parallel for")
_SCHEDULES = ("none", "static", "dynamic", "guided", "auto", "runtime")


class LoopDirective:
    def __init__(self, choose: Chooser, *, on_host: bool = False):
        self._choose = choose
        names = [name for name in _NAMES if not (on_host and name.startswith("target"))]
        self.name = choose.pick("construct", names)
        self.clauses: list[str] = []
        self.threads = 0  # The team's size, if a clause fixes it.
        self.static_chunk = 0
        if self.has("parallel") or self.name in ("for", "taskloop"):
            self.threads = choose.size("threads", (0, 2, 3, 5))

    def has(self, *leaves: str) -> bool:
        return any(leaf in self.name.split() for leaf in leaves)

    @property
    def is_host_worksharing(self) -> bool:
        return self.name in ("parallel for", "for")

    @property
    def openmp(self) -> str:
        return "5.0" if self.name.startswith("teams") else "4.5"

    def choose_schedule(self) -> None:
        """Add clauses that divide the iterations. OpenMP allows them only on a rectangular nest."""
        choose = self._choose
        if self.has("for") and (kind := choose.pick("schedule", _SCHEDULES)) != "none":
            chunked = kind in ("static", "dynamic", "guided") and choose.flag("chunked")
            chunk = choose.size("chunk", (1, 2, 3, 50)) if chunked else 0
            self.static_chunk = chunk if kind == "static" else 0
            modifier = choose.pick(
                "modifier", ("", "monotonic: ", "simd: ")[: 2 + self.has("simd")]
            )
            self.clauses.append(f"schedule({modifier}{kind}{f', {chunk}' if chunk else ''})")
        if self.has("distribute") and choose.flag("dist_schedule"):
            chunk = choose.size("team chunk", (0, 1, 4))
            self.clauses.append(f"dist_schedule(static{f', {chunk}' if chunk else ''})")
        if self.has("taskloop") and (kind := choose.pick("tasks", ("", "grainsize", "num_tasks"))):
            self.clauses.append(f"{kind}({choose.size('grain', (1, 2, 3, 50))})")

    def reduce(self, symbol: str, items: str, mapped: str = "") -> None:
        self.clauses.append(f"reduction({symbol}: {items})")
        if self.has("target"):
            self.clauses.append(f"map(tofrom: {mapped or items})")

    def write(self, loop: Sequence[str]) -> list[str]:
        team = f"num_threads({self.threads})" if self.threads else ""
        league = f"num_teams({self._choose.size('teams', (2, 1, 3))})" if self.has("teams") else ""
        if self.name not in ("for", "taskloop"):
            return [pragma(self.name, league, team, *self.clauses), *loop]
        single = [pragma("single")] if self.name == "taskloop" else []
        return [pragma("parallel", team), *single, pragma(self.name, *self.clauses), *loop]

    def write_fortran(self, loop: Sequence[str]) -> list[str]:
        opened = {"for": ["parallel"], "taskloop": ["single", "parallel"]}.get(self.name, [])
        return [*map(to_fortran, self.write(loop)), *(f"!$omp end {name}" for name in opened)]


def to_fortran(line: str) -> str:
    """Respell a pragma. Any other line stays as it is."""
    if not line.startswith("#pragma omp"):
        return line
    return re.sub(r"\bfor\b", "do", line.replace("#pragma omp", "!$omp"))
