"""Choose a row's runs: a warm-up, then rounds in random order until the answer is clear."""

from __future__ import annotations

import random
from collections.abc import Callable, Iterator
from contextlib import suppress

from .record import SIDES, Campaign, Plan, Purpose, RowPlan, RunRecord, Side
from .statistics import (
    NARROW,
    PLAIN_KERNEL_CHANGE,
    Ratio,
    compare_sides,
    decide,
    estimate_part_ratio,
    estimate_ratio,
    measure_movement,
    plan_looks,
)
from .time_sources import (
    Mismeasured,
    choose_purpose,
    choose_source,
    collect_samples,
    list_kernel_times,
)

FEWEST_FOCUSED_ROUNDS, MOST_FOCUSED_ROUNDS = 16, 36

_EXPLAINING_ROUNDS = 3  # Of untraced runs that give no samples, but say where the time went.
_KERNEL_LOOKS = (5, 9, 15)  # Five rounds give an interval, and nine outvote a stray run.
_NARROW_KERNEL = 1.02
_FEWEST_TO_PROJECT = 24  # With fewer rounds, an interval says little of what more would give.
_HOPE = 1.25  # A projection is rough, so it counts this many times the samples.
_SHUFFLED_ROUNDS = 6


def add_earlier_samples(plan: Plan, earlier: Campaign) -> None:
    """Give each row the samples that it is to be compared with, if their source is the same."""
    old_rows = {row["name"]: row for row in earlier["plan"]["rows"]}
    device = earlier["plan"]["device"]
    for row in plan["rows"]:
        with suppress(KeyError, Mismeasured):
            timing, runs = old_rows[row["name"]]["timing"], earlier["rows"][row["name"]]["runs"]
            if choose_source(timing) == choose_source(row["timing"]):
                row["earlier"] = collect_samples(runs, timing, device)
                row["earlier_kernels"] = list_kernel_times(runs, "candidate", device)


def draw_order(rounds: int) -> Iterator[Side]:
    """Shuffle several rounds together, as the rank test assumes.

    Shuffling each round alone is not enough. On a GPU, a process in the slow mode tends to be
    followed by a fast one, and such pairs make the test see wins that aren't there.
    """
    blocks = max(1, rounds // _SHUFFLED_ROUNDS)
    for block in range(blocks):
        sides = list(SIDES) * len(range(block, rounds, blocks))
        yield from random.sample(sides, len(sides))


def could_settle(ratio: Ratio, taken: int, most: int) -> bool:
    """Whether more rounds, up to `most`, promise a verdict or at least a narrow interval."""
    if decide(ratio) != "inconclusive":
        return False
    if taken < _FEWEST_TO_PROJECT:
        return True
    at_best = ratio.project(_HOPE * most / taken)
    return ratio.reach > NARROW and (at_best.reach <= NARROW or decide(at_best) != "inconclusive")


class Sampler:
    def __init__(self, plan: Plan, row: RowPlan, run: Callable[[Side, Purpose], RunRecord]):
        self._plan = plan
        self._row = row
        self._run = run
        self._purpose = choose_purpose(choose_source(row["timing"]), plan["device"])

    def take_first_pass(self) -> list[RunRecord]:
        runs: list[RunRecord] = []
        opening: list[Purpose] = (
            ["warm-up", "validation"] if self._row["validation"] else ["warm-up"]
        )
        built = [side for side in SIDES if self._is_built(side)]
        runs += (self._run(side, purpose) for purpose in opening for side in built)
        if len(built) < len(SIDES):
            return runs
        taken = 0
        for count in plan_looks(self._plan["samples"], self._plan["max_samples"]):
            self._add_rounds(runs, self._purpose, count - taken)
            taken = count
            if not self._wants_more(runs, count):
                break
        if self._plan["device"] == "cuda":
            self._trace_kernels(runs)
            if self._purpose == "traced":
                self._add_rounds(runs, "timed", _EXPLAINING_ROUNDS)
        return runs

    def has_moved(self, runs: list[RunRecord]) -> bool:
        """Whether the row differs from the earlier campaign, if it has one."""
        earlier = self._row["earlier"]
        if not earlier or any(run["failure"] for run in runs):
            return False
        try:
            samples = collect_samples(runs, self._row["timing"], self._plan["device"])
        except Mismeasured:
            return False
        return measure_movement(earlier, samples).moved or self._is_kernel_in_doubt(runs)

    def take_focused_pass(self, first_pass: list[RunRecord]) -> list[RunRecord]:
        """Take fresh samples, so that the luck that drew attention to the row has no say."""
        rounds = sum(run["purpose"] == self._purpose for run in first_pass) // len(SIDES)
        runs = [self._run(side, "warm-up") for side in SIDES]
        count = min(max(FEWEST_FOCUSED_ROUNDS, rounds * 3 // 2), MOST_FOCUSED_ROUNDS)
        self._add_rounds(runs, self._purpose, count)
        if self._plan["device"] == "cuda":
            self._trace_kernels(runs)
        return runs

    def _is_built(self, side: Side) -> bool:
        return not any(build["failure"] for build in self._row["builds"][side].values())

    def _add_rounds(self, runs: list[RunRecord], purpose: Purpose, count: int) -> None:
        for side in draw_order(count):
            if any(run["failure"] for run in runs):
                return
            runs.append(self._run(side, purpose))

    def _wants_more(self, runs: list[RunRecord], taken: int) -> bool:
        try:
            samples = collect_samples(runs, self._row["timing"], self._plan["device"])
        except Mismeasured:
            return False
        return could_settle(compare_sides(samples), taken, self._plan["max_samples"])

    def _trace_kernels(self, runs: list[RunRecord]) -> None:
        """Add traced rounds until each kernel's time is sure enough for a narrow interval."""
        most = max(self._plan["max_samples"], _EXPLAINING_ROUNDS)
        for count in _KERNEL_LOOKS:
            taken = sum(run["purpose"] == "traced" for run in runs) // len(SIDES)
            if self._purpose != "traced" or count <= self._plan["max_samples"]:
                self._add_rounds(runs, "traced", max(min(count, most) - taken, 0))
            kernels = (times for side in SIDES for times in list_kernel_times(runs, side, "cuda"))
            if all(estimate_ratio(t, t).reach < _NARROW_KERNEL for t in kernels if t):
                return

    def _is_kernel_in_doubt(self, runs: list[RunRecord]) -> bool:
        """Whether a kernel has slowed, but by too little to be called a regression at once."""
        before = self._row.get("earlier_kernels", [])
        after = list_kernel_times(runs, "candidate", self._plan["device"])
        if len(before) != len(after) or not all(before + after):
            return False
        ratios = map(estimate_part_ratio, after, before)
        return any(r.differs and 1 < r.low <= PLAIN_KERNEL_CHANGE for r in ratios)
