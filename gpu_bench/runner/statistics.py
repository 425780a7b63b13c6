"""Decide between two sets of times.

Everything rests on ranks, since times are skewed and a GPU's launch cost has two modes. The
ratio is the Hodges-Lehmann estimate, and its interval inverts the Mann-Whitney test, which is
exact for samples taken in random order.

A row is looked at no more than `MAX_LOOKS` times, each at 1 - `ALPHA`. The looks share their
samples, so a build compared with itself wins in well under `MAX_LOOKS` * `ALPHA` of the trials.
"""

from __future__ import annotations

import functools
import math
from collections.abc import Callable, Sequence
from statistics import NormalDist, fmean, median, quantiles
from typing import Literal, NamedTuple

from .record import Samples

ALPHA = 0.01
MAX_LOOKS = 6
MARGIN = 1.03  # Closer than this is a tie.
NARROW = 1.05  # A row without a verdict needs no more samples once its interval is within this.
PLAIN_KERNEL_CHANGE = 1.05  # From one GPU node to the next, a kernel's time moves less.

_EXACT_UP_TO = 2500  # Pairs of samples. Beyond that, the normal approximation is as good.
_STUDENT = (63.66, 9.925, 5.841, 4.604, 4.032, 3.707, 3.499, 3.355, 3.250)  # At ALPHA, by freedom.
_MODE_GAP = 1.25
_MODE_SEPARATION = 3.5  # In mean deviations. One normal group, cut in two, gives about 1.5.

Decision = Literal["candidate-win", "native-win", "tie", "inconclusive"]


class Ratio(NamedTuple):
    """With too few samples for any interval, it is 0 to infinity."""

    estimate: float
    low: float
    high: float

    @property
    def differs(self) -> bool:
        """Whether it is surely not 1, and by enough to matter."""
        return not self.low <= 1 <= self.high and not 1 / MARGIN < self.estimate < MARGIN

    @property
    def reach(self) -> float:
        """The factor between the estimate and the farther end of its interval."""
        return max(self.high / self.estimate, self.estimate / self.low) if self.low else math.inf

    def project(self, growth: float) -> Ratio:
        """The interval to expect from `growth` times as many samples."""
        low, high = ((end / self.estimate) ** growth**-0.5 for end in (self.low, self.high))
        return Ratio(self.estimate, self.estimate * low, self.estimate * high)


def estimate_ratio(over: Sequence[float], under: Sequence[float], alpha: float = ALPHA) -> Ratio:
    """How many times larger `over` is than `under`. Both hold positive numbers."""
    logs = sorted(math.log(a / b) for a in over for b in under)
    estimate = math.exp(median(logs))
    if not (outside := _count_outside(len(over), len(under), alpha)):
        return Ratio(estimate, 0.0, math.inf)
    return Ratio(estimate, math.exp(logs[outside - 1]), math.exp(logs[-outside]))


def estimate_part_ratio(over: Sequence[float], under: Sequence[float]) -> Ratio:
    """Like `estimate_ratio`, but with Student's interval where there are too few samples for ranks.

    That suits the parts of a run, and above all kernels, whose times have one narrow mode.
    """
    ratio, freedom = estimate_ratio(over, under), len(over) + len(under) - 2
    if math.isfinite(ratio.high) or not freedom:
        return ratio
    groups = [[math.log(time) for time in times] for times in (over, under)]
    variance = sum((value - fmean(group)) ** 2 for group in groups for value in group) / freedom
    error = math.sqrt(variance * (1 / len(over) + 1 / len(under)))
    middle, half = fmean(groups[0]) - fmean(groups[1]), _STUDENT[:freedom][-1] * error
    return Ratio(math.exp(middle), math.exp(middle - half), math.exp(middle + half))


def decide(ratio: Ratio) -> Decision:
    """Name the winner of a ratio of the candidate's time to native's."""
    if ratio.differs:
        return "candidate-win" if ratio.estimate < 1 else "native-win"
    return "tie" if ratio.low > 1 / MARGIN and ratio.high < MARGIN else "inconclusive"


def compare_sides(samples: Samples) -> Ratio:
    return estimate_ratio(samples["candidate"], samples["native"])


def plan_looks(first: int, most: int) -> list[int]:
    """The sample counts at which a row is looked at. The last is `most`."""
    counts = (first, *(2 * first * step for step in range(1, MAX_LOOKS - 1)))
    return [*(count for count in counts if count < most), max(first, most)]


def measure_spread(values: Sequence[float]) -> float:
    """The interquartile range as a fraction of the median."""
    if len(values) < 2:
        return 0.0
    lower, middle, upper = quantiles(values, method="inclusive")
    return (upper - lower) / middle if middle else 0.0


def find_modes(values: Sequence[float]) -> tuple[float, float] | None:
    """The medians of two groups of three or more, if they lie far apart for their widths."""
    logs = sorted(map(math.log, values))
    splits = [(logs[:cut], logs[cut:]) for cut in range(3, len(logs) - 2)]
    if not splits:
        return None
    fast, slow = min(splits, key=lambda groups: sum(map(_sum_deviations, groups)))
    gap = median(slow) - median(fast)
    widths = (_sum_deviations(group) / len(group) for group in (fast, slow))
    if gap > max(math.log(_MODE_GAP), _MODE_SEPARATION * sum(widths)):
        return math.exp(median(fast)), math.exp(median(slow))
    return None


def _sum_deviations(values: Sequence[float]) -> float:
    middle = median(values)
    return sum(abs(value - middle) for value in values)


Estimator = Callable[[Sequence[float], Sequence[float]], Ratio]


class Movement(NamedTuple):
    """New over old: each side's time, and the candidate's time as a multiple of native's."""

    native: Ratio
    candidate: Ratio
    margin: Ratio

    @property
    def moved(self) -> bool:
        return any(ratio.differs for ratio in self)

    def could_hide(self, change: float) -> bool:
        return any(ratio.low < 1 / change or ratio.high > change for ratio in self)


def measure_movement(old: Samples, new: Samples, estimate: Estimator = estimate_ratio) -> Movement:
    def by_round(samples: Samples) -> list[float]:
        return [time / samples["native"][i] for i, time in enumerate(samples["candidate"])]

    return Movement(
        estimate(new["native"], old["native"]),
        estimate(new["candidate"], old["candidate"]),
        estimate(by_round(new), by_round(old)),
    )


@functools.cache
def _count_outside(m: int, n: int, alpha: float) -> int:
    """The largest k with P(U < k) <= alpha / 2, for Mann-Whitney's U."""
    if m * n > _EXACT_UP_TO:
        deviation = math.sqrt(m * n * (m + n + 1) / 12)
        return max(0, math.floor(m * n / 2 + NormalDist().inv_cdf(alpha / 2) * deviation + 0.5))
    # The orderings with each U are the coefficients of the Gaussian binomial (m + n choose m).
    ways = [1] + [0] * (m * n)
    for i in range(1, m + 1):
        for u in range(m * n, n + i - 1, -1):
            ways[u] -= ways[u - n - i]
        for u in range(i, m * n + 1):
            ways[u] += ways[u - i]
    allowed, count = alpha / 2 * math.comb(m + n, m), 0
    while (allowed := allowed - ways[count]) >= 0:
        count += 1
    return count
