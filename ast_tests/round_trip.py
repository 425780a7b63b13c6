"""Check that a source-to-source compiler accepts what it has unparsed."""

from __future__ import annotations

from layers.cases import Program
from layers.compilers import Compiler
from layers.errors import Crashed, Declined, NoEvidence, Rejected
from layers.results import Finding, Verdict


def check_round_trip(stand_in: Program, compiler: Compiler) -> Verdict:
    """Give the compiler `stand_in`, which is the program with the unparsed text as its file."""
    try:
        compiler.build_tree(stand_in)
    except (Rejected, Declined, Crashed, NoEvidence) as failure:
        message = f"the compiler fails on its own unparsed output: {failure.message}"
        lines = stand_in.path.read_text(encoding="utf-8").split("\n")
        places = (d.line for d in failure.diagnostics if d.line and d.file == str(stand_in.path))
        found = next((lines[line - 1].strip() for line in places if line <= len(lines)), None)
        finding = Finding(
            "ast.unparsed-refused", message, found=found, detail=failure.output or None
        )
        return Verdict((finding,), checked=1)
    return Verdict(checked=1)
