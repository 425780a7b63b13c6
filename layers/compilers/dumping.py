"""What the adapters of Clang, Flang and GCC share: each reads a compiler's own dumps."""

from __future__ import annotations

from collections.abc import Callable, Sequence
from typing import TYPE_CHECKING, Any, ClassVar, TypeVar, cast

from layers import registry
from layers.cases import DirectiveCase, Program
from layers.compilers.probes import ProbedCompiler
from layers.errors import CompilerFailure

if TYPE_CHECKING:
    from layers.evidence.facts import Facts
    from layers.evidence.reprints import Reprint
    from layers.evidence.tree import Tree

Result = TypeVar("Result")


class DumpingCompiler(ProbedCompiler):
    """Its evidence comes from the modules `reprints`, `tree` and `facts` of the package `readers`.

    They are imported when they are first asked, since a cached run needs none of them.
    """

    readers: ClassVar[str]

    def reprint_directives(self, cases: Sequence[DirectiveCase]) -> list[Reprint | CompilerFailure]:
        answers = self.call_reader("reprints:reprint_directives", cases)
        return cast("list[Reprint | CompilerFailure]", answers)

    def reprint_program(self, program: Program) -> list[Reprint]:
        return cast("list[Reprint]", self.call_reader("reprints:reprint_program", program))

    def build_tree(self, program: Program) -> Tree:
        return cast("Tree", self.call_reader("tree:build_tree", program))

    def analyse(self, program: Program) -> Facts:
        return cast("Facts", self.call_reader("facts:analyse", program))

    def call_reader(self, function: str, subject: object) -> Any:
        return registry.load_object(f"{self.readers}.{function}")(self, subject)

    def read_once(self, program: Program, read: Callable[[Any, Program], Result]) -> Result:
        """Call `read(self, program)` once in a run, however many layers ask for its result."""
        key = (read.__module__, read.__name__, self.tool.argv, program.path, program.flags)
        return self.workspace.once(key, lambda: read(self, program))
