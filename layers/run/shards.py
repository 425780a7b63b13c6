"""Merge the results of a run's shards into the result that the whole run would have had."""

from __future__ import annotations

from collections import Counter
from collections.abc import Iterable, Sequence

from msgspec.structs import replace

from layers.errors import UsageError
from layers.results import FailureGroup, LayerResult, RunResult, Status, sum_up_layer


def merge_shards(shards: Sequence[RunResult]) -> RunResult:
    _require_one_whole_run(shards)
    layers: list[LayerResult] = []
    for parts in zip(*(shard.layers for shard in shards), strict=True):
        layers.append(_merge_layer(parts, layers))
    judged = {layer.name for layer in layers if layer.cases}
    benchmarks = [shard.benchmarks for shard in shards if shard.benchmarks]
    return RunResult(
        compiler=next((s.compiler for s in shards if s.exit_status != 3), shards[0].compiler),
        layers=layers,
        benchmarks=benchmarks[0] if len(benchmarks) == 1 and "gpu" in judged else None,
        groups=_merge_groups(g for s in shards for g in s.groups if g.layer in judged),
        known_groups=_merge_groups(g for s in shards for g in s.known_groups if g.layer in judged),
    )


def _require_one_whole_run(shards: Sequence[RunResult]) -> None:
    marks = [shard.shard for shard in shards if shard.shard]
    if len({(mark.count, mark.selection) for mark in marks}) > 1:
        raise UsageError("these shards are of different runs: their cases, layers or number differ")
    # A compiler that is missing has no release to be named by.
    if len(names := {shard.compiler for shard in shards if shard.exit_status != 3}) > 1:
        raise UsageError(f"these shards are of different compilers: {', '.join(sorted(names))}")
    count, given = marks[0].count, Counter(mark.index for mark in marks)
    if missing := [f"{index}/{count}" for index in range(1, count + 1) if index not in given]:
        raise UsageError(
            f"the run has no verdict, because a shard is missing: {', '.join(missing)}"
        )
    if repeated := [f"{index}/{count}" for index, times in given.items() if times > 1]:
        raise UsageError(f"a shard is given twice: {', '.join(repeated)}")


def _merge_layer(parts: Sequence[LayerResult], below: Sequence[LayerResult]) -> LayerResult:
    broken = [layer.name for layer in below if layer.status in (Status.FAILED, Status.UNAVAILABLE)]
    if blocked := next((part for part in parts if part.status is Status.BLOCKED), None):
        if not broken:
            raise UsageError(f"a shard stopped at {blocked.blocked_by}, where no case fails")
        return replace(blocked, blocked_by=broken[0])
    cases = sorted((case for part in parts for case in part.cases), key=lambda case: case.id)
    merged = sum_up_layer(parts[0].name, cases, sum(part.seconds for part in parts))
    if lacking := next((part for part in parts if part.status is Status.UNAVAILABLE), None):
        has_failed = any(case.outcome.gates for case in cases)
        merged.status = Status.FAILED if has_failed else Status.UNAVAILABLE
        merged.reason = lacking.reason
    elif not cases:
        return parts[0]
    return merged


def _merge_groups(groups: Iterable[FailureGroup]) -> list[FailureGroup]:
    merged: dict[tuple[str, str, str], FailureGroup] = {}
    for group in groups:
        key = group.layer, group.code, group.cause
        merged.setdefault(key, replace(group, cases=[])).cases.extend(group.cases)
    return sorted(merged.values(), key=lambda group: -len(group.cases))
