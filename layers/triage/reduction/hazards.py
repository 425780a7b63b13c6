"""Look for what would make a reduced program an invalid test: undefined behaviour and races.

Each check uses the first installed compiler that finds nothing in the original, since a compiler
with the fault may well object to its own wrong code. What the original has already is tolerated.
"""

from __future__ import annotations

import re
import shutil
from collections.abc import Callable, Sequence
from functools import partial
from pathlib import Path

from layers import process
from layers.cases import Program
from layers.errors import CompilerFailure
from layers.execution.executable import Executable, split_link_flags
from layers.execution.native import build_opinion
from layers.execution.outputs import find_difference, spell_by_value
from layers.execution.sanitizer import list_sanitizer_flags, prepare_sanitizer, read_races
from layers.execution.showing import Showing
from layers.files import decode_text
from layers.layer import Context
from layers.toolchains.llvm import list_installs
from layers.toolchains.native import NativeCompiler
from layers.toolchains.opinions import list_second_opinions

Check = Callable[[Program, bytes | None, Path], frozenset[str]]
Chosen = tuple[Check, frozenset[str]]  # With what it finds in the original.

_UNBUILT = "it doesn't build or run"
_UNSET = "its output depends on the compiler, or on memory that is never set"
_RACE = "ThreadSanitizer finds a race"
_TIMEOUT = 60.0
_ILL_FORMED = (
    *("implicit-function-declaration", "implicit-int", "int-conversion"),
    *("incompatible-pointer-types", "return-type"),
)
_WARNINGS = (
    *_ILL_FORMED,
    "uninitialized",
    "array-bounds",
    "format",
    "sequence-point",
    "div-by-zero",
)
_FORTRAN_WARNINGS = ("uninitialized", "return-type")
_WARNING = re.compile(r"(?m)[Ww]arning: (.*) \[-W([\w-]+)=?\]$")
_REPORT = re.compile(r"runtime error: ([a-z -]+)|(\w+Sanitizer: [a-z-]+)|Fortran (runtime error)")
_ADDRESSES = ("-fsanitize=address,undefined", "-fno-sanitize-recover=all")
# A value that was never set then changes the output.
_FILLED = ("-ftrivial-auto-var-init=pattern",)
_FILLED_FORTRAN = ("-finit-integer=-1234567", "-finit-real=snan", "-fcheck=bounds,do,mem,pointer")
_SANITIZER_ENV = {
    "ASAN_OPTIONS": "detect_leaks=0:symbolize=0:max_malloc_fill_size=1073741824",
    "OMP_WAIT_POLICY": "passive",
    "KMP_WARNINGS": "off",
    "FORT_FMT_RECL": "1000000000",
}


class Hazards:
    def __init__(self, program: Program, context: Context, showing: Showing | None, *, runs: bool):
        """Without `runs`, the program is only compiled, so it only has to be well formed."""
        self._workspace, self._showing = context.workspace, showing
        self._flags = tuple(context.compiler.settings.preprocessor_flags)
        self.gaps: list[str] = []  # What could not be looked for.
        own = context.compiler.native_for(program)
        compilers = sorted(
            list_second_opinions(program.language),
            key=lambda other: (bool(own and other.name == own.name), other.vote != "gcc"),
        )
        compiles = [partial(self._compile, compiler, runs=runs) for compiler in compilers]
        self._static = self._choose("invalid code", compiles, program, None)
        self._dynamic: list[Chosen] = []
        if showing:
            able = list(filter(_has_sanitizers, compilers))
            addresses = [partial(self._check_addresses, compiler) for compiler in able]
            able.sort(key=lambda compiler: compiler.vote != "clang")
            races = [partial(self._check_races, compiler) for compiler in able]
            right = showing.right[0].stdout
            self._dynamic += self._choose("undefined behaviour", addresses, program, right)
            self._dynamic += self._choose("races", races, program, right)

    def is_well_formed(self, program: Program) -> bool:
        """Whether it compiles without a new warning of undefined behaviour. This is cheap."""
        return self._passes(self._static, program, None)

    def runs_cleanly(self, program: Program, right: bytes) -> bool:
        """Whether the sanitizers find nothing new, and their build prints the right output."""
        return self._passes(self._dynamic, program, right)

    def list_inherited(self, program: Program) -> list[str]:
        """What the original had, and this program still has."""
        checks = (check for check, old in (*self._static, *self._dynamic) if old)
        return sorted(found for check in checks for found in self._apply(check, program, None))

    def _passes(self, checks: list[Chosen], program: Program, right: bytes | None) -> bool:
        return all(self._apply(check, program, right) <= old for check, old in checks)

    def _apply(self, check: Check, program: Program, right: bytes | None) -> frozenset[str]:
        with self._workspace.scratch_folder() as folder:
            return check(program, right, folder)

    def _choose(
        self, what: str, checks: Sequence[Check], program: Program, right: bytes | None
    ) -> list[Chosen]:
        """Take the first check that finds nothing, or else the better of two that work."""
        usable = []
        for check in checks:
            if _UNBUILT not in (found := self._apply(check, program, right)):
                usable.append((check, found))
            if not found or len(usable) > 1:
                break
        if not usable:
            self.gaps.append(what)
        return sorted(usable, key=lambda chosen: len(chosen[1]))[:1]

    def _compile(
        self,
        compiler: NativeCompiler,
        program: Program,
        _right: bytes | None,
        folder: Path,
        *,
        runs: bool,
    ) -> frozenset[str]:
        is_fortran = program.language == "fortran"
        names = _FORTRAN_WARNINGS if is_fortran else _WARNINGS
        flags = [flag for flag in compiler.build.lenient if flag != "-w"]
        flags += (f"-W{name}" for name in names if compiler.vote != "flang")
        # GCC looks for unset variables only as it optimises.
        flags += ["-S", "-O1"] if runs and compiler.vote == "gcc" else ["-fsyntax-only"]
        flags += (*self._flags, *split_link_flags(program.flags)[0])
        files = (*program.sources, program.path)
        argv: list[str | Path] = [*compiler.tool.argv, "-fopenmp", *flags, *files]
        ran = process.run(
            argv, cwd=folder, env={**compiler.tool.env, "LC_ALL": "C"}, timeout=_TIMEOUT
        )
        if not ran.ok:
            return frozenset([_UNBUILT])
        wanted = names if runs else _ILL_FORMED
        warnings = _WARNING.findall(ran.err)
        return frozenset(text for text, name in warnings if any(word in name for word in wanted))

    def _check_addresses(
        self, compiler: NativeCompiler, program: Program, right: bytes | None, folder: Path
    ) -> frozenset[str]:
        filled = _FILLED_FORTRAN if program.language == "fortran" else _FILLED
        if not (built := self._build(compiler, program, folder, (*_ADDRESSES, *filled))):
            return frozenset([_UNBUILT])
        ran = self._run(built, {})
        if (reports := _read_reports(ran)) or right is None or not self._differs(ran, right):
            return reports
        # An output that varies by itself, as a time does, says nothing.
        is_steady = self._run(built, {}).stdout == ran.stdout
        return frozenset([_UNSET] if is_steady else [])

    def _check_races(
        self, compiler: NativeCompiler, program: Program, _right: bytes | None, folder: Path
    ) -> frozenset[str]:
        """Run under ThreadSanitizer.

        Only libomp tells ThreadSanitizer of its barriers, so GCC's code is linked with that.
        """
        assert self._showing
        installs = [compiler.llvm] if compiler.llvm else list_installs()
        llvm = next((found for found in installs if found.find_library("libarcher.so")), None)
        log = folder / "races"
        if not (llvm and (variables := prepare_sanitizer(llvm, log))):
            return frozenset([_UNBUILT])
        flags = list_sanitizer_flags(compiler.llvm)
        if not compiler.llvm:
            flags += ("-Wl,--no-as-needed", str(llvm.find_library("libomp.so")))
        if not (built := self._build(compiler, program, folder, flags)):
            return frozenset([_UNBUILT])
        team = {"OMP_NUM_THREADS": str(self._showing.largest_team)}
        ran = self._run(built, {**llvm.env, **variables, **team})
        return frozenset([_RACE]) if read_races(log) else _read_reports(ran)

    def _differs(self, ran: process.Completed, right: bytes) -> bool:
        assert self._showing
        wanted, found = (
            list(map(spell_by_value, decode_text(out).splitlines())) for out in (right, ran.stdout)
        )
        return find_difference(wanted, found, self._showing.mode) is not None

    def _build(
        self, compiler: NativeCompiler, program: Program, folder: Path, flags: Sequence[str]
    ) -> Executable | None:
        try:
            return build_opinion(
                program, compiler, folder, timeout=_TIMEOUT, flags=(*self._flags, *flags)
            )
        except CompilerFailure:
            return None

    def _run(self, built: Executable, env: dict[str, str]) -> process.Completed:
        showing, folder = self._showing, built.path.parent
        assert showing
        for name, source in showing.inputs.items():
            (folder / name).parent.mkdir(parents=True, exist_ok=True)
            shutil.copyfile(source, folder / name)
        team = {"OMP_NUM_THREADS": str(showing.threads)}
        variables = {**built.env, **_SANITIZER_ENV, **team, **env, **showing.env}
        timeout = min(self._workspace.timeout, 5 + 100 * showing.right[0].seconds)
        argv = [f"./{built.path.name}", *showing.arguments]
        return process.run(argv, cwd=folder, env=variables, stdin=showing.stdin, timeout=timeout)


def _read_reports(ran: process.Completed) -> frozenset[str]:
    reports = frozenset("".join(groups).strip() for groups in _REPORT.findall(ran.err))
    if reports or ran.ending == "exit":
        return reports
    return frozenset([_UNBUILT])


def _has_sanitizers(compiler: NativeCompiler) -> bool:
    if compiler.vote == "clang":
        return compiler.llvm is not None and compiler.llvm.has_sanitizer("asan")
    return compiler.vote == "gcc"
