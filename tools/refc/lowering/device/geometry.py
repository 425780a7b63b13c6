"""Decide how many teams and threads a launch asks for. A clause's value is never changed."""

from __future__ import annotations

from collections.abc import Iterator
from dataclasses import dataclass
from functools import reduce

from refc.analysis.leaves import bind_clause
from refc.frontend import types
from refc.frontend.expressions import evaluate
from refc.lowering.context import Context
from refc.lowering.device.effects import calls_unseen_code
from refc.lowering.device.regions import Region, list_shared_loops
from refc.tree import Construct, Leaf, Node

WIDEST_BLOCK = 1024
_DEFAULT_TEAMS, _DEFAULT_THREADS = 256, 128
_DIRECT_TEAMS, _DIRECT_THREADS = 2048, 256
# The most teams that a trip count may ask for. Each team pays for each element of a reduction.
_MOST_TEAMS, _MOST_REDUCING_TEAMS, _MOST_TEAMS_REDUCING_ARRAYS = 8192, 512, 64


@dataclass(frozen=True)
class Count:
    text: str
    most: int = WIDEST_BLOCK  # No launch gets more threads than this.


@dataclass(frozen=True)
class Geometry:
    teams: str
    threads: Count
    thread_limit: str
    trip_count: str

    def declare(self) -> list[str]:
        return [
            *([f"int64_t __rex_thread_limit = {self.thread_limit};"] if self.thread_limit else []),
            f"int64_t __rex_tripcount = {self.trip_count or 0};",
            f"int _threads_per_block_ = {self.threads.text};",
            f"int _num_blocks_ = {self.teams};",
        ]


def plan_geometry(region: Region, context: Context) -> Geometry:
    limiting = (leaf for leaf in (region.leaf, region.teams) if leaf)
    # A combined directive gives one clause to both leaves.
    values = dict.fromkeys(filter(None, (bind_clause(leaf, "thread_limit") for leaf in limiting)))
    limits = [_count(value, context) for value in values]
    limit = reduce(_take_least, limits) if limits else None
    trip_count = _spell_trip_count(region, context)
    own_limit = limit and Count("__rex_thread_limit", limit.most)
    threads = _count_threads(region, context, own_limit, _choose_default(region, trip_count))
    teams = _spell_teams(region, context, has_trip_count=bool(trip_count))
    if region.teams and (condition := _bind_own_condition(region, region.teams)):
        teams = f"{context.spell_operand(condition)} ? {teams} : 1"
    return Geometry(teams, threads, limit.text if limit else "", trip_count)


def _bind_own_condition(region: Region, leaf: Leaf) -> Node | None:
    """Bind a leaf's `if`, unless `target` shares it: that one holds, or there is no launch."""
    clause = leaf.find("if")
    return None if any(clause is own for own in region.leaf.clauses) else bind_clause(leaf, "if")


def _count(value: Node, context: Context) -> Count:
    number = evaluate(value, through_const=True)
    return Count(context.spell_operand(value), min(max(number or WIDEST_BLOCK, 1), WIDEST_BLOCK))


def _take_least(a: Count, b: Count) -> Count:
    return Count(f"rex_min({a.text}, {b.text})", min(a.most, b.most))


def _take_most(a: Count, b: Count) -> Count:
    return Count(f"rex_max({a.text}, {b.text})", max(a.most, b.most))


def _choose_default(region: Region, trip_count: str) -> Count:
    """Choose the threads of a team, where no clause asks for a number or limits it."""
    if not region.is_direct:
        sets_threads = any("omp_set_num_threads" in found.functions for found in region.reach)
        number = WIDEST_BLOCK if sets_threads else _DEFAULT_THREADS
        return Count(str(number), number)
    if not region.teams or region.teams.find("num_teams"):
        return Count(str(_DIRECT_THREADS), _DIRECT_THREADS)
    # Calls take many registers, and narrow teams fill what room a multiprocessor has left.
    has_calls = len(region.reach) > 1 or calls_unseen_code(region.effects)
    most = _DEFAULT_THREADS if has_calls else _DIRECT_THREADS
    return Count(f"rex_shape_threads(__rex_tripcount, {most})" if trip_count else str(most), most)


def _count_threads(region: Region, context: Context, limit: Count | None, usual: Count) -> Count:
    """Count the threads that the widest parallel region needs."""
    if not region.forks and not region.is_direct:
        return Count("1", 1)
    default = limit or usual
    requests = [_read_request(region, fork, context, default) for fork in region.forks] or [default]
    widest = reduce(_take_most, dict.fromkeys(requests))
    return _take_least(widest, limit) if limit and widest != limit else widest


def _read_request(region: Region, fork: Leaf, context: Context, default: Count) -> Count:
    is_combined = fork.construct is region.leaf.construct
    count = default
    if value := bind_clause(fork, "num_threads"):
        is_known = is_combined or region.is_known_on_host(value)
        count = _count(value, context) if is_known else Count(str(WIDEST_BLOCK))
    condition = _bind_own_condition(region, fork)
    if condition and (is_combined or region.is_direct):
        return Count(f"({context.spell_operand(condition)} ? {count.text} : 1)", count.most)
    return count


def _spell_teams(region: Region, context: Context, *, has_trip_count: bool) -> str:
    if not region.teams:
        return "1"
    if value := bind_clause(region.teams, "num_teams"):
        return context.spell_operand(value)
    reductions = [found for leaf in region.chain for found in leaf.list_attributes("reduction")]
    most = _MOST_REDUCING_TEAMS if reductions else _MOST_TEAMS
    if not all(types.is_arithmetic(symbol.type) for symbol, _ in reductions):
        most = _MOST_TEAMS_REDUCING_ARRAYS
    if not has_trip_count:
        usual = str(min(most, _DIRECT_TEAMS if region.is_direct else _DEFAULT_TEAMS))
        return reduce("rex_max({}, {})".format, _list_inner_needs(region, context, most), usual)
    is_shared_by_threads = region.is_direct or any(leaf.name == "for" for leaf in region.chain)
    each = "_threads_per_block_" if is_shared_by_threads else "1"
    return f"rex_shape_teams(__rex_tripcount, {each}, {most})"


def _list_inner_needs(region: Region, context: Context, most: int) -> Iterator[str]:
    """Spell how many teams each `distribute` inside a `teams` region could use."""
    for construct in region.effects.constructs:
        names = [leaf.name for leaf in construct.leaves]
        if names[0] == "distribute" and (count := _count_iterations(construct, region, context)):
            each = "_threads_per_block_" if "for" in names else "1"
            yield f"rex_shape_teams({count}, {each}, {most})"


def _spell_trip_count(region: Region, context: Context) -> str:
    """Spell the trip count as a hint for the geometry. A kernel counts its iterations itself."""
    if not region.chain or not (region.teams or region.is_direct):
        return ""
    return _count_iterations(region.chain[-1].construct, region, context)


def _count_iterations(construct: Construct, region: Region, context: Context) -> str:
    """Spell a construct's iterations for the host, or nothing if only the device knows them."""
    if not construct.nest or construct.nest.transformations:
        return ""
    counts = []
    for loop in list_shared_loops(construct.nest):
        if not all(map(region.is_known_on_host, loop.operands)):
            return ""
        lower, upper, *step = map(context.spell_operand, loop.operands)
        ends = (lower, upper) if loop.increases else (upper, lower)
        is_inclusive = int(loop.is_inclusive)
        counts.append(
            f"rex_count_iterations({', '.join(ends)}, {is_inclusive}, {step[0] if step else 1})"
        )
    return " * ".join(counts)
