"""What a layer is. Each layer's package holds one instance, named `LAYER`.

A package's `__init__` is imported on every run, cached ones too, so it imports its checks lazily.
"""

from __future__ import annotations

import functools
import sys
from abc import ABC, abstractmethod
from collections import ChainMap
from collections.abc import Callable, Sequence
from contextlib import suppress
from pathlib import Path
from typing import TYPE_CHECKING, ClassVar, TypeVar, cast

from msgspec import Struct

from layers import registry
from layers.cases import Case, DirectiveCase, Program
from layers.errors import CompilerFailure
from layers.results import Finding, Verdict

if TYPE_CHECKING:
    from layers.compilers import Compiler
    from layers.execution.showing import Showing
    from layers.programs.preprocessing import Source
    from layers.workspace import Workspace

Result = TypeVar("Result")


class Context(Struct, frozen=True):
    """What a check may use."""

    compiler: Compiler
    bless: bool = False
    options: dict[str, str] = {}  # Such as `device`. The cache ignores them.
    kept: ChainMap[str, bytes] | None = None  # For `keep`: of this run, and of the last.

    @property
    def workspace(self) -> Workspace:
        return self.compiler.workspace

    def read_source(self, program: Program) -> Source:
        """Our own reading of a program, under the macros of the compiler under test."""
        return self.compiler.read_source(program)

    def keep(self, key: tuple[object, ...], compute: Callable[[], Result]) -> Result:
        """Remember between runs something that doesn't depend on the compiler under test.

        It holds while the case, its headers, the layer's tools and the environment are unchanged.
        The key's `repr` must name all else that the result depends on.
        """
        if self.kept is None:
            return compute()
        import pickle

        if (name := ascii(key)) in self.kept:
            self.kept[name] = content = self.kept[name]  # Only what is written outlives the run.
            return cast("Result", pickle.loads(content))
        result = compute()
        with suppress(RecursionError):
            self.kept[name] = pickle.dumps(result)
        return result


class Probe(ABC):
    """A cheap stand-in for a layer that runs programs, narrowed to one failure."""

    showing: Showing | None = None  # None if the fault shows while the program is built.

    @abstractmethod
    def check(self, program: Program, context: Context) -> Verdict | None:
        """Judge as the layer does, with any compiler, but stop once this fault is ruled out."""

    @abstractmethod
    def replay(self, program: Program, context: Context) -> None:
        """Build it, and run it once as `showing` says."""

    @abstractmethod
    def show(self, program: Program, context: Context) -> bytes | None:
        """The right stdout, if the fault shows in this program. One other build is asked."""

    @abstractmethod
    def agree(self, program: Program, context: Context) -> bytes | None:
        """The stdout on which all the `agreeing` builds agree, at every thread count."""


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
        """Whether a case is for this layer.

        Decide without reading the case. A program that must be refused is only `semantic`'s.
        """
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

    def open_probe(self, program: Program, context: Context, finding: Finding) -> Probe | None:
        """Study a failure, for keeping or reducing it. Without a probe, `check` has to serve."""
        return None

    def report_benchmarks(self, context: Context) -> object:
        """The struct of `layers bench` for the cases just judged, if it has one.

        It is asked in the main process, so the checks must have left it in the workspace.
        """
        return None


@functools.cache
def load_layer(name: str) -> Layer:
    layer: Layer = registry.load_object(f"{registry.LAYER_PACKAGES[name]}:LAYER")
    return layer
