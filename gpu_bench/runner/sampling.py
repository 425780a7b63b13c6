"""Choose a row's runs: a warm-up, then rounds in random order until the answer is clear."""

from __future__ import annotations

import random
from collections.abc import Callable, Iterator
from contextlib import suppress

from .record import SIDES, Campaign, Plan, Purpose, RowPlan, Run, Side
from .statistics import compare_sides, decide, measure_movement, plan_looks
from .timing import Mismeasured, choose_purpose, choose_source, collect_samples

EXPLAINING_ROUNDS = 3  # Of the kind of run that gives no samples, but says where the time went.
FEWEST_FOCUSED_ROUNDS = 16

_SHUFFLED_ROUNDS = 6


def add_earlier_samples(plan: Plan, earlier: Campaign) -> None:
    """Give each row the samples that it is to be compared with, if their source is the same."""
    old_rows = {row["name"]: row for row in earlier["plan"]["rows"]}
    for row in plan["rows"]:
        with suppress(KeyError, Mismeasured):
            timing, runs = old_rows[row["name"]]["timing"], earlier["rows"][row["name"]]["runs"]
            if choose_source(timing) == choose_source(row["timing"]):
                row["earlier"] = collect_samples(runs, timing, earlier["plan"]["device"])


def draw_order(rounds: int) -> Iterator[Side]:
    """Shuffle several rounds together, as the rank test assumes.

    Shuffling each round alone is not enough. On a GPU, a process in the slow mode tends to be
    followed by a fast one, and such pairs make the test see wins that aren't there.
    """
    blocks = max(1, rounds // _SHUFFLED_ROUNDS)
    for block in range(blocks):
        sides = list(SIDES) * len(range(block, rounds, blocks))
        yield from random.sample(sides, len(sides))


class Sampler:
    def __init__(self, plan: Plan, row: RowPlan, run: Callable[[Side, Purpose], Run]):
        self._plan = plan
        self._row = row
        self._run = run
        self._purpose = choose_purpose(choose_source(row["timing"]), plan["device"])

    def take_first_pass(self) -> list[Run]:
        runs: list[Run] = []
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
            if self._is_settled(runs):
                break
        if self._plan["device"] == "cuda":
            other: Purpose = "timed" if self._purpose == "traced" else "traced"
            # A gap in wall clock stands only if the GPU total doesn't erase it.
            is_wall = self._row["timing"]["source"] == "wall"
            self._add_rounds(runs, other, EXPLAINING_ROUNDS * (2 if is_wall else 1))
        return runs

    def has_moved(self, runs: list[Run]) -> bool:
        """Whether the row differs from the earlier campaign, if it has one."""
        earlier = self._row["earlier"]
        if not earlier or any(run["failure"] for run in runs):
            return False
        try:
            samples = collect_samples(runs, self._row["timing"], self._plan["device"])
        except Mismeasured:
            return False
        return measure_movement(earlier, samples).moved

    def take_focused_pass(self, first_pass: list[Run]) -> list[Run]:
        """Fresh samples, so that the luck that drew attention to the row has no say."""
        rounds = sum(run["purpose"] == self._purpose for run in first_pass) // len(SIDES)
        runs = [self._run(side, "warm-up") for side in SIDES]
        self._add_rounds(runs, self._purpose, max(FEWEST_FOCUSED_ROUNDS, rounds * 3 // 2))
        return runs

    def _is_built(self, side: Side) -> bool:
        return not any(build["failure"] for build in self._row["builds"][side].values())

    def _add_rounds(self, runs: list[Run], purpose: Purpose, count: int) -> None:
        for side in draw_order(count):
            if any(run["failure"] for run in runs):
                return
            runs.append(self._run(side, purpose))

    def _is_settled(self, runs: list[Run]) -> bool:
        try:
            samples = collect_samples(runs, self._row["timing"], self._plan["device"])
        except Mismeasured:
            return True
        return decide(compare_sides(samples)) != "inconclusive"
