"""Learn what one build of REX does, by asking it about a few small programs.

Revisions differ in nearly everything but their flags. Each probe runs when its answer is first
needed. One that fails settles nothing, so the cases then show the failure for themselves.
"""

from __future__ import annotations

import re
from functools import cached_property
from typing import TYPE_CHECKING

from layers.cases import Language
from layers.compilers import OPENMP_DATES, Compiler
from layers.compilers.rex.replies import ProbeQuestion, Reply, fetch_reply, identify
from layers.errors import NoEvidence

if TYPE_CHECKING:
    from layers.compilers.rex.modes import Mode

# A printer that works from nodes keeps neither this comma between clauses nor the blanks.
_ODD_DIRECTIVE = "#pragma omp parallel   private( x ) ,  num_threads( {number} )"
_INVALID_DIRECTIVE = "#pragma omp parallel private(x,,"
_UNKNOWN_DATE = 1
_PRAGMA = re.compile(r"(?m)^[ \t]*#[ \t]*pragma[ \t]+omp\b.*")
_SAYS_UNSUPPORTED = re.compile(
    r"(?i)\b(?:not|n't) (?:\w+ )?(?:supported|configured|enabled|built|available)|\bdisabled\b"
)
_EMPTY_PROGRAMS = {
    "c++": ("probe_cxx.cpp", "int probe(int x) { return x; }\n"),
    "fortran": ("probe_fortran.f90", "subroutine probe(x)\n  integer :: x\n  x = 1\nend\n"),
}
_OFFLOADING_PROGRAM = """int main(void) {
  int x = 1;
#pragma omp target map(tofrom: x)
  {
    x = x + 1;
  }
  return x - 2;
}
"""


def _wrap(lines: str) -> str:
    return f"void probe(int x, int y) {{\n{lines}\n  {{\n    x = 1;\n    y = x;\n  }}\n}}\n"


def _write_dated_program() -> str:
    """Write a program whose only active directive holds the value of `_OPENMP`."""
    branches = (
        f"#elif _OPENMP == {date}\n{_ODD_DIRECTIVE.format(number=date)}\n"
        for date in OPENMP_DATES.values()
    )
    otherwise = _ODD_DIRECTIVE.format(number=_UNKNOWN_DATE)
    return _wrap(f"#if 0\n{''.join(branches)}#else\n{otherwise}\n#endif")


class Probes:
    def __init__(self, rex: Compiler):
        self._rex = rex
        self._workspace = rex.workspace
        self._replies: dict[ProbeQuestion, Reply] = {}

    def ask_valid(self, mode: Mode) -> Reply:
        return self._ask(ProbeQuestion(mode, "probe_valid.c", _write_dated_program()))

    def ask_invalid(self, mode: Mode) -> Reply:
        return self._ask(ProbeQuestion(mode, "probe_invalid.c", _wrap(_INVALID_DIRECTIVE)))

    def ask_checkpoint(self) -> Reply:
        text = _wrap(_ODD_DIRECTIVE.format(number=2))
        return self._ask(
            ProbeQuestion("ast_only", "probe_checkpoint.c", text, with_checkpoint=True)
        )

    def ask_lowering(self) -> Reply:
        return self._ask(ProbeQuestion("lowering", "probe_target.c", _OFFLOADING_PROGRAM))

    def drops_directives(self, mode: Mode) -> bool:
        """Whether it prints the program's code, and none of its directives."""
        text = self.ask_valid(mode).unparsed
        return text is not None and "probe" in text and not _PRAGMA.search(text)

    def builds_nodes(self, mode: Mode) -> bool:
        """Whether it prints a directive anew, and doesn't merely echo its text."""
        return bool(self._list_respelled(mode))

    def refuse_copying(self, mode: Mode) -> None:
        """Raise `NoEvidence` if a mode only copies its input, which would pass for a reprint."""
        if self.ask_valid(mode).failure or self.builds_nodes(mode):
            return
        if _PRAGMA.search(self.ask_invalid(mode).unparsed or ""):
            raise NoEvidence(f"in {mode} mode the compiler copies directives without parsing them")

    @property
    def parser_mode(self) -> Mode:
        """The cheapest mode whose reprint shows what the parser understood."""
        return "parse_only" if self.builds_nodes("parse_only") else "ast_only"

    @property
    def openmp(self) -> str | None:
        """The version that its `_OPENMP` stands for."""
        printed = _PRAGMA.findall(self.ask_valid("ast_only").unparsed or "")
        active = "".join(printed if len(printed) == 1 else self._list_respelled("ast_only"))
        versions = [version for version, date in OPENMP_DATES.items() if str(date) in active]
        return versions[0] if len(versions) == 1 else None

    def lacks_language(self, language: Language) -> bool:
        """Whether it says that it was built without a language. Any other crash is a fault."""
        if language not in _EMPTY_PROGRAMS:
            return False
        reply = self._ask(ProbeQuestion(self.parser_mode, *_EMPTY_PROGRAMS[language]))
        complaints = [reply.message, *reply.output.splitlines()[1:]]
        return any(map(_SAYS_UNSUPPORTED.search, complaints))

    def explain_no_checkpoint(self) -> str | None:
        """Why asking for a checkpoint is useless. REX rebuilds its tree from one, which is slow."""
        reply = self.ask_checkpoint()
        if reply.unreadable:
            return f"its checkpoint, {reply.checkpoint}, has a shape that this release can't read"
        refuses_options = "rex:ast-json" in reply.output.partition("\n")[2]
        if refuses_options or not (reply.failure or reply.checkpoint):
            return "it wrote no checkpoint"
        return None

    def _list_respelled(self, mode: Mode) -> list[str]:
        """List the directives that a mode printed anew.

        A compiler that edits the text also keeps the inactive directives, as they were.
        """
        printed = _PRAGMA.findall(self.ask_valid(mode).unparsed or "")
        return [line for line in printed if not re.search(r"\)\s*,\s*num_threads", line)]

    @cached_property
    def _identity(self) -> str | None:
        return identify(self._rex)

    def _ask(self, question: ProbeQuestion) -> Reply:
        """Return the reply to a question. Once a probe has hung, the others are not waited for."""
        if question not in self._replies:
            hung = next((r for r in self._replies.values() if r.failure == "TimedOut"), None)
            self._replies[question] = hung or self._workspace.once(
                ("probe", self._rex.tool.argv, question),
                lambda: fetch_reply(self._rex, self._identity, question),
            )
        return self._replies[question]
