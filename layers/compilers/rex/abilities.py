"""Put what the probes found into words, and say when a build of REX can't be tested at all."""

from __future__ import annotations

import re
from pathlib import Path

from layers.cases import USUAL_SUFFIXES
from layers.compilers import OPENMP_DATES
from layers.compilers.rex.helpers import HOST_HEADER, REGISTRATION, REMEDY
from layers.compilers.rex.probes import Probes
from layers.compilers.rex.replies import Reply
from layers.errors import Unavailable

_UNLOADABLE = re.compile(r"error while loading shared libraries: .*|symbol lookup error: .*")
_REFUSALS = {
    "Rejected": "with a message that names no line",
    "Crashed": "only by crashing",
    "NoEvidence": "with an error, but exit status 0",
    None: "not at all: it accepted an invalid directive",
}


def require_testable(probes: Probes) -> None:
    """Every case would fail for one and the same reason, so give that reason once."""
    if unloadable := _UNLOADABLE.search(probes.ask_valid("ast_only").output):
        remedy = "set LD_LIBRARY_PATH, or env in the compiler's table of layers.toml"
        raise Unavailable(f"the compiler can't start: {unloadable[0]}", remedy)
    if probes.drops_directives("ast_only"):
        raise Unavailable(
            "this REX drops every OpenMP pragma, so no layer has anything to test",
            "build a revision whose front end keeps pragmas; the Clang one of October 2025 doesn't",
        )


def require_helper(probes: Probes, helpers: str | None, name: str) -> None:
    """Demand a helper file of a compiler whose output needs it, and that doesn't write it."""
    if helpers and (Path(helpers) / name).is_file():
        return
    reply = probes.ask_lowering()
    if HOST_HEADER in (reply.unparsed or "") and name not in reply.files:
        place = f"not in {helpers}" if helpers else "in neither its install nor its source tree"
        raise Unavailable(f"REX's output needs the helper file {name}, which is {place}", REMEDY)


def describe_abilities(probes: Probes, helpers: str | None) -> dict[str, str]:
    simplest = probes.ask_valid("ast_only")
    if simplest.failure:
        message = f"the compiler fails on one parallel region: {simplest.message}"
        raise Unavailable(message, f"run it by hand\n{simplest.output}".strip())
    require_helper(probes, helpers, HOST_HEADER)
    require_helper(probes, helpers, REGISTRATION)
    version, lacks = probes.openmp, probes.lacks_language
    return {
        "modes": "; ".join(_describe_modes(probes)),
        "_OPENMP": f"{OPENMP_DATES[version]} (OpenMP {version})" if version else "unknown",
        "languages": ", ".join(f"no {n}" if lacks(n) else n for n in USUAL_SUFFIXES),
        "dialect": _describe_dialect(probes.ask_lowering()),
        "checkpoint": _describe_checkpoint(probes),
        "refuses": _describe_refusal(probes.ask_invalid(probes.parser_mode)),
        "helpers": helpers or _describe_written_helpers(probes.ask_lowering()),
    }


def _describe_modes(probes: Probes) -> list[str]:
    descriptions = []
    for mode in ("parse_only", "ast_only", "analyzing"):
        if message := probes.ask_valid(mode).message:
            descriptions.append(f"{mode} fails ({message})")
        elif probes.drops_directives(mode):
            descriptions.append(f"{mode} drops directives")
        else:
            habit = "builds nodes" if probes.builds_nodes(mode) else "echoes the text"
            descriptions.append(f"{mode} {habit}")
    return descriptions


def _describe_dialect(reply: Reply) -> str:
    text = reply.unparsed or ""
    if "__tgt_target_kernel" in text:
        return "current"
    if "__tgt_target_teams" in text:
        return "march-2026" if "rex_offload_init" in text else "legacy"
    return f"unknown: {reply.message or 'a target region became no launch'}"


def _describe_checkpoint(probes: Probes) -> str:
    if reason := probes.explain_no_checkpoint():
        return f"not used: {reason}"
    reply = probes.ask_checkpoint()
    return reply.checkpoint or f"fails: {reply.message}"


def _describe_refusal(reply: Reply) -> str:
    if reply.failure == "Rejected" and reply.message.startswith("REX_"):
        manner = "with a tagged line, and then aborts"
    elif reply.failure == "Rejected" and reply.located:
        manner = "with an error at a line"
    else:
        manner = _REFUSALS.get(reply.failure, "in a way that can't be read")
    return f"{manner} ({reply.message})" if reply.message else manner


def _describe_written_helpers(reply: Reply) -> str:
    return "it writes its own" if {HOST_HEADER, REGISTRATION} <= reply.files.keys() else "not found"
