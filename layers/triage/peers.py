"""The other installed compilers, and what each makes of a case."""

from __future__ import annotations

import shlex
from contextlib import closing, suppress
from pathlib import Path

from layers.cases import Benchmark, Case
from layers.compilers import Compiler, open_compiler
from layers.config import Config
from layers.errors import Unavailable, UsageError
from layers.layer import Context, Probe, load_layer
from layers.results import Outcome
from layers.run.workers import Workers
from layers.toolchains.opinions import list_second_opinions
from layers.triage.faults import Fault, Glance, judge_case

HAS_FAULT = "has the fault"
LACKS_FAULT = "doesn't have the fault"


def list_peers(compiler: Compiler, config: Config, case: Case) -> list[Compiler]:
    """The installed compilers, then the configured ones, then refc. Other families come first."""
    language = "c" if isinstance(case, Benchmark) else case.language
    opinions = sorted(
        list_second_opinions(language), key=lambda o: o.vote == compiler.settings.kind
    )
    choices = [f"{opinion.vote}:{shlex.quote(opinion.tool.argv[0])}" for opinion in opinions]
    peers: dict[object, Compiler] = {_identify(compiler): compiler}
    for choice in (*choices, *config.compilers, "refc"):
        with suppress(Unavailable, UsageError):
            peer = open_compiler(choice, config, compiler.workspace)
            peer.require()
            peers.setdefault(_identify(peer), peer)
    return list(peers.values())[1:]


def ask_peers(
    peers: list[Compiler], case: Case, fault: Fault, probe: Probe | None, jobs: int
) -> dict[str, str]:
    """Each compiler's answer in the fault's layer. One that can't take the case is left out."""
    layer = load_layer(fault.layer)

    def ask(index: int) -> str | None:
        verdict = judge_case(Glance(layer, probe) if probe else layer, case, Context(peers[index]))
        if not verdict or verdict.outcome is Outcome.UNSUPPORTED:
            return None
        if not verdict.findings:
            return LACKS_FAULT
        if fault.find_code_in(verdict):
            return HAS_FAULT
        return f"fails in another way, with {verdict.findings[0].code}"

    with closing(Workers(ask)) as workers:
        answers = dict(workers.map(range(len(peers)), jobs))
    named = ((peer.name, answers[index]) for index, peer in enumerate(peers))
    return {name: answer for name, answer in named if isinstance(answer, str)}


def _identify(compiler: Compiler) -> object:
    if compiler.settings.kind == "refc":
        return "refc"
    program, *arguments = compiler.tool.argv
    return compiler.settings.kind, Path(program).resolve(), *arguments
