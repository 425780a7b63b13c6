"""Apply a test's script to one compiler: its conditions, and what was meant for its home."""

from __future__ import annotations

import functools
import platform
import re
from collections.abc import Collection
from pathlib import Path

from msgspec.structs import replace

from layers.cases import Annotation, Program
from layers.cases.scripts import Condition

ANY_MESSAGE = "."


@functools.cache
def list_machine_features() -> frozenset[str]:
    """List what holds for this machine, in lit's words."""
    machine = platform.machine()
    triple = f"{machine}-pc-linux-gnu"
    target = "x86" if machine == "x86_64" else machine
    names = ("linux", "system-linux", "affinity", "shell", "native", f"{target}-registered-target")
    return frozenset({*names, machine, triple, f"target={triple}", f"target-{machine}"})


@functools.cache
def list_processor_features() -> frozenset[str]:
    listed = re.search(r"(?m)^(?:flags|Features)\s*:(.*)", Path("/proc/cpuinfo").read_text())
    return frozenset(listed[1].split() if listed else ())


def list_features(release: str, runtime: str) -> set[str]:
    """List the features of a compiler such as `gcc-12`, on this machine."""
    of_runtime = {runtime, "ompt"} if runtime == "libomp" else {runtime}
    return {*list_machine_features(), release, release.partition("-")[0], *of_runtime}


def is_true(expression: str, features: Collection[str]) -> bool:
    """Evaluate one of lit's expressions. Raises `ValueError` for a malformed one."""
    from lit.BooleanExpression import BooleanExpression

    return expression == "*" or bool(BooleanExpression.evaluate(expression, features))


def explain_exclusion(program: Program, features: Collection[str]) -> str | None:
    """Say which line keeps a test from being tried, if one does."""
    for condition in program.script.conditions if program.script else ():
        if condition.kind == "unread":
            return f"line {condition.source.line} was not understood: {condition.source.text}"
        holds = is_true(condition.expression, features)
        if (condition.kind, holds) in (("requires", False), ("unsupported", True)):
            return f"line {condition.source.line} rules it out here: {condition.source.text}"
    return None


def find_expected_failure(
    program: Program, features: Collection[str], *, is_run: bool
) -> Condition | None:
    """Find the line that says that the test fails here. Some speak only of running it."""
    kinds = ("xfail", "xfail run") if is_run else ("xfail",)
    conditions = program.script.conditions if program.script else ()
    return next(
        (c for c in conditions if c.kind in kinds and is_true(c.expression, features)), None
    )


def fit_to_family(program: Program, family: str) -> Program:
    """Give a test its home compiler's own flags and messages, or take them away for another."""
    script = program.script
    if not script or not (script.home_flags or script.errors):
        return program
    is_home = family == script.home
    flags = tuple(flag for flag in program.flags if flag not in script.home_flags)
    lines = {error.line for error in script.errors}
    kept = (
        annotation
        for annotation in program.annotations
        if annotation.key != "error" or annotation.line not in lines
    )
    errors = dict.fromkeys(
        Annotation("error", error.text if is_home else ANY_MESSAGE, program.path, error.line)
        for error in script.errors
    )
    return replace(
        program,
        flags=flags + script.home_flags if is_home else flags,
        annotations=(*kept, *errors),
    )


def drop_inactive_errors(program: Program, active_lines: Collection[int]) -> Program:
    """Expect no error on a line that the preprocessor leaves out."""
    if not program.script:
        return program
    inactive = {error.line for error in program.script.errors}.difference(active_lines)
    kept = (a for a in program.annotations if a.key != "error" or a.line not in inactive)
    return replace(program, annotations=tuple(kept))
