"""What a layer is. Each layer's package holds one instance, named `LAYER`.

A package's `__init__` is imported on every run, cached ones too, so it imports its checks lazily.
"""

from __future__ import annotations

import sys
from abc import ABC, abstractmethod
from collections.abc import Sequence
from pathlib import Path
from typing import TYPE_CHECKING, ClassVar

from msgspec import Struct

from layers.cases import Case, DirectiveCase, Program
from layers.errors import CompilerFailure
from layers.results import Verdict

if TYPE_CHECKING:
    from layers.compilers import Compiler
    from layers.programs.preprocessing import Source
    from layers.workspace import Workspace


class Context(Struct, frozen=True):
    """What a check may use."""

    compiler: Compiler
    bless: bool = False
    options: dict[str, str] = {}  # For the gpu layer, such as `device`. The cache ignores them.

    @property
    def workspace(self) -> Workspace:
        return self.compiler.workspace

    def read_source(self, program: Program) -> Source:
        """Our own reading of a program, under the macros of the compiler under test."""
        return self.compiler.read_source(program)


class Layer(ABC):
    name: ClassVar[str]
    question: ClassVar[str]
    keys: ClassVar[frozenset[str]] = frozenset()  # The annotation keys that it evaluates.
    measures_time: ClassVar[bool] = False  # Its cases then run one at a time, and are not cached.
    checks_each_file: ClassVar[bool] = False  # `check` then gets each file of `sources` too.

    @property
    def shipped_cases(self) -> Path:
        return Path(sys.modules[type(self).__module__].__path__[0]) / "cases"

    def takes(self, case: Case) -> bool:
        """Decide without reading the case. A program that must be refused is only `semantic`'s."""
        return isinstance(case, Program) and not case.find("error")

    def prepare(self, context: Context) -> Sequence[Path]:
        """Raise `Unavailable`, or return the tools' files that its verdicts depend on."""
        return ()

    @abstractmethod
    def check(self, case: Case, context: Context) -> Verdict | None:
        """Judge one case in a worker process, or return None if it has nothing for this layer.

        Let a `CompilerFailure` through, and raise `UsageError` for a bad case file.
        """

    def check_directives(
        self, cases: Sequence[DirectiveCase], context: Context
    ) -> Sequence[Verdict | CompilerFailure | None]:
        """Judge many directives at once, because starting a compiler costs more than one does."""
        return [self.check(case, context) for case in cases]

    def report_benchmarks(self, context: Context) -> object:
        """The struct of `layers bench` for the cases just judged, if it has one.

        It is asked in the main process, so the checks must have left it in the workspace.
        """
        return None
