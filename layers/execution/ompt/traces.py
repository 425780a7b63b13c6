"""Read what a run asked of the OpenMP runtimes. `tracer.c` writes these kinds of line:

started
thread OUTERMOST REGION LEVEL TEAM INDEX PLACE CALL
loop OUTERMOST REGION ORDINAL TEAM INDEX SCHEDULE ITERATIONS LARGEST_CHUNK CHUNKS CALL
kernel DEVICE
copy DIRECTION DEVICE BYTES CHANGES
access FAULT VERB OFFSET BLOCK_BYTES
full
"""

from __future__ import annotations

from collections import defaultdict
from pathlib import Path

from msgspec import Struct

LOG_VARIABLE = "LAYERS_TRACE_LOG"
UNWATCHED_VARIABLE = "LAYERS_TRACE_UNWATCHED"  # Set, it lets kernels use any address.

Rows = list[list[str]]


class Loop(Struct, frozen=True, order=True):
    """One worksharing loop, as a whole team ran it."""

    schedule: str  # `static`, `dynamic`, `guided` or `other`.
    team: int
    iterations: int
    largest_chunk: int
    chunks: int
    call: int  # The address in the executable of the call that began it, or 0.


class Team(Struct, frozen=True):
    """One parallel region at level 1, with all that ran in it."""

    size: int
    places: tuple[int, ...]  # Of each thread.
    inner_sizes: frozenset[int]  # Of the teams nested in it that have several threads.
    loops: tuple[Loop, ...]
    call: int


class Copy(Struct, frozen=True, order=True):
    direction: str  # `to` or `from`.
    device: int
    size: int
    changes: bool  # Whether a construct made it, and its destination became any different.


class Access(Struct, frozen=True):
    """The first access of a kernel that a real device would not allow."""

    fault: str  # `outside`, `freed`, `original` or `read-only`.
    verb: str
    offset: int
    block_size: int


class Trace(Struct, frozen=True):
    teams: tuple[Team, ...]
    kernels: tuple[int, ...]  # The device of each launch.
    copies: tuple[Copy, ...]
    access: Access | None
    is_whole: bool  # False if the log filled up. Its last team is then left out.


def read_trace(log: Path) -> Trace | None:
    """Read a run's log, or give None if the runtime never started the tool."""
    rows: dict[str, Rows] = defaultdict(list)
    for line in log.read_text().splitlines() if log.exists() else ():
        kind, *fields = line.split()
        rows[kind].append(fields)
    if not rows["started"]:
        return None
    threads, loops = _group(rows["thread"], 1), _group(rows["loop"], 1)
    teams = [_read_team(threads[number], loops[number]) for number in sorted(threads)]
    copies = (
        Copy(direction, int(device), int(size), changes == "1")
        for direction, device, size, changes in rows["copy"]
    )
    accesses = (Access(fault, verb, int(at), int(size)) for fault, verb, at, size in rows["access"])
    return Trace(
        teams=tuple(teams[:-1] if rows["full"] else teams),
        kernels=tuple(sorted(int(device) for (device,) in rows["kernel"])),
        copies=tuple(sorted(copies)),
        access=next(accesses, None),
        is_whole=not rows["full"],
    )


def _group(rows: Rows, key_length: int) -> dict[tuple[int, ...], Rows]:
    """Group rows by their leading numbers, and drop those."""
    groups: dict[tuple[int, ...], Rows] = defaultdict(list)
    for row in rows:
        groups[tuple(map(int, row[:key_length]))].append(row[key_length:])
    return groups


def _read_team(threads: Rows, loops: Rows) -> Team:
    places, inner_sizes, size, call = {}, set(), 0, 0
    for _, level, team, index, place, address in (map(int, row) for row in threads):
        if level == 1:
            size, call, places[index] = team, address, place
        elif team > 1:
            inner_sizes.add(team)
    merged = sorted(map(_merge_loop, _group(loops, 2).values()))
    in_order = tuple(places[index] for index in sorted(places))
    return Team(size, in_order, frozenset(inner_sizes), tuple(merged), call)


def _merge_loop(rows: Rows) -> Loop:
    """Sum up what each thread of a team said of one loop."""
    rows = sorted(rows, key=lambda row: int(row[1]))
    team, _, schedule, iterations, _, _, call = rows[0]
    # The runtime tells only each thread's first static chunk, and an idle thread's is nonsense.
    telling = rows[:1] if schedule == "static" else rows
    largest = min(max(int(row[4]) for row in telling), int(iterations))
    chunks = sum(int(row[5]) for row in telling)
    return Loop(schedule, int(team), int(iterations), largest, chunks, int(call))
