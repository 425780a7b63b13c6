"""Fairness: `num_teams`, `num_threads` and `thread_limit` reach the launch unchanged.

A benchmark that asks two compilers for one geometry must get it from both. What no clause fixes
is the compiler's to shape.
"""

from __future__ import annotations

from layers.evidence.offload import Launch
from layers.evidence.values import ONE, Value, combine, smaller
from layers.openmp.entries import Role
from layers.openmp.specification import list_directives
from lowering_tests.formulas import Scope, agree_with_any
from lowering_tests.host_clauses import name_code
from lowering_tests.regions import Region
from lowering_tests.review import Review
from lowering_tests.source_file import SourceFile

_TEAMS = list_directives(Role.TEAM)


def check_fairness(review: Review, original: SourceFile, region: Region, launch: Launch) -> None:
    scope = region.locate_scope(launch)
    nest = _list_nest(original, region)
    sizes = {name: value for own in reversed(nest) for name, value in own.sizes.items()}
    inner = [original.regions[construct] for construct in region.construct.walk()]
    if any("num_threads" in own.sizes for own in inner if own not in nest):
        review.leave_undecided("a num_threads that the kernel itself applies", region.place)
    teams = [sizes["num_teams"]] if "num_teams" in sizes else []
    threads = _list_thread_counts(sizes, nest, inner)
    teams_kept, threads_kept = (
        _fits(teams, launch.teams, scope),
        _fits(threads, launch.threads, scope),
    )
    if threads_kept is False and any(_is_read_on_device(region, own) for own in nest[1:]):
        threads_kept = None
    if False in (teams_kept, threads_kept) and _is_swapped(teams, threads, launch, scope):
        review.report("geometry-swapped", "teams and threads are swapped", launch.place)
        return
    clause = "num_threads" if "num_threads" in sizes else "thread_limit"
    for name, kept, wanted, given in (
        ("num_teams", teams_kept, teams, launch.teams),
        (clause, threads_kept, threads, launch.threads),
    ):
        what = f"{name}, whose value can't be worked out"
        if wanted and review.is_broken(kept, what, launch.place):
            message = f"the {name} of {region} doesn't reach the launch unchanged"
            code = name_code(name)
            review.report(
                code, message, launch.place, scope.show(wanted[0]), scope.show(given), name
            )
    has_teams = any("teams" in own.construct.directive.leaves for own in inner)
    if not has_teams and (launch.teams.constant or 1) > 1 and not _may_hide_teams(region):
        message = f"{region} has no 'teams', so every further team repeats its work"
        review.report("teams-unexpected", message, launch.place, 1, launch.teams.constant)


def _list_nest(original: SourceFile, region: Region) -> list[Region]:
    """Return the region, and the `teams` and `parallel` that are all of its body."""
    nest = [region]
    while "parallel" not in nest[-1].construct.directive.leaves:
        children = nest[-1].construct.children
        inner = original.regions[children[0]] if len(children) == 1 else None
        if not inner or _TEAMS.isdisjoint(inner.construct.directive.leaves):
            break
        if not (inner.fills_parent or inner.name.startswith("teams")):
            break
        if "distribute" in nest[-1].construct.directive.leaves:
            break
        nest.append(inner)
    return nest


def _is_read_on_device(target: Region, inner: Region) -> bool:
    """Whether an inner `num_threads` reads mapped memory, whose value only the device has."""
    size = inner.sizes.get("num_threads", ONE).resolve(target.scope.variables)
    mapped = {item.name for item in target.items}
    mapped |= {name for name, storage in target.variables.items() if not storage.scalar}
    return not mapped.isdisjoint(size.list_variables())


def _list_thread_counts(
    sizes: dict[str, Value], nest: list[Region], inner: list[Region]
) -> list[Value]:
    """Return each count that keeps the clauses, the plainest first, or none if any does."""
    threads, limit = sizes.get("num_threads"), sizes.get("thread_limit")
    limits = [own.sizes["thread_limit"] for own in nest if "thread_limit" in own.sizes]
    if len(limits) > 1:
        limit = smaller(*limits[:2])
    counts = [smaller(threads, limit)] if threads and limit else [c for c in (threads, limit) if c]
    if not counts:
        return []
    for own in inner:
        if limit and own not in nest and "num_threads" in own.sizes:
            counts.append(smaller(own.sizes["num_threads"], limit))
        for leaf, condition in own.conditions.items():
            if leaf in ("", "parallel") and "parallel" in own.construct.directive.leaves:
                counts.append(combine("?:", condition, counts[0], ONE))
    leaves = {leaf for c in nest[0].construct.walk() for leaf in c.directive.leaves}
    return [*counts, ONE] if leaves.isdisjoint({"parallel", "loop"}) else counts


def _fits(choices: list[Value], given: Value, scope: Scope) -> bool | None:
    return agree_with_any(choices, given, scope) if choices else True


def _is_swapped(teams: list[Value], threads: list[Value], launch: Launch, scope: Scope) -> bool:
    return bool(_fits(teams[:1], launch.threads, scope) and _fits(threads[:1], launch.teams, scope))


def _may_hide_teams(region: Region) -> bool:
    names = (construct.directive.name for construct in region.construct.walk())
    return any("metadirective" in name or name.endswith("loop") for name in names)
