"""Observations that are stronger than a program's output, made once its answer has passed.

`races` runs it under ThreadSanitizer. `requests` traces what it asks of the runtimes, and has
`teams` and `devices` compare that with a trace of the original program.
"""

from __future__ import annotations

from msgspec.structs import replace

from cpu_equiv.observations.races import observe_races
from cpu_equiv.observations.requests import Requests
from cpu_equiv.observations.subject import Observation, Subject
from layers.results import Verdict

_OBSERVABLE_RUNTIMES = ("libomp", "libgomp")
_UPSETS_TOOLS = r"\b(?:ompt_start_tool|omp_pause_resource(?:_all)?)\b|\bv?fork\s*\("


def observe(subject: Subject, verdict: Verdict) -> Verdict:
    """Add the observations to the verdict of a program that has passed so far."""
    observation = Observation()
    if subject.compiler and subject.compiler.runtime not in _OBSERVABLE_RUNTIMES:
        observation.leave("races and requests", "the compiler has a runtime of its own")
    elif subject.lineup.traits.mentions(_UPSETS_TOOLS):
        observation.leave("races and requests", "the program replaces or restarts OMPT's tool")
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
