"""Observations that are stronger than a program's output, made once its answer has passed.

`races` runs it under ThreadSanitizer. `requests` traces what it asks of the runtimes, and has
`teams` and `devices` compare that with a trace of the original program.
"""

from __future__ import annotations

from msgspec.structs import replace

from cpu_equiv.observations.races import observe_races
from cpu_equiv.observations.requests import Requests
from cpu_equiv.observations.subject import Observation, Subject
from layers.execution.ompt import calls_libgomp_device
from layers.results import Verdict

_OBSERVABLE_RUNTIMES = ("libomp", "libgomp")
_UPSETS_TOOLS = r"\b(?:ompt_start_tool|omp_pause_resource(?:_all)?)\b|\bv?fork\s*\("


def observe(subject: Subject, verdict: Verdict) -> Verdict:
    """Add the observations to the verdict of a program that has passed so far."""
    observation = Observation()
    if obstacle := _find_obstacle(subject):
        observation.leave("races and requests", obstacle)
    else:
        Requests(subject, observation).observe()
        if not observation.findings:
            observe_races(subject, observation)
    return replace(
        verdict,
        findings=tuple(observation.findings),
        notes=(*verdict.notes, *observation.notes),
        checked=verdict.checked + observation.checked,
        unchecked=verdict.unchecked + observation.unchecked,
    )


def _find_obstacle(subject: Subject) -> str | None:
    """Say why no tool can watch a program that has something to watch."""
    runtime = subject.compiler.runtime if subject.compiler else "libomp"
    if runtime not in _OBSERVABLE_RUNTIMES:
        return "the compiler has a runtime of its own"
    if subject.lineup.traits.mentions(_UPSETS_TOOLS):
        return "the program replaces or restarts OMPT's tool"
    may_race = runtime == "libgomp" and subject.demands.has_threads
    if may_race and calls_libgomp_device(subject.executable.path):
        return "libgomp has no tool interface, and libomp can't run its device constructs"
    return None
