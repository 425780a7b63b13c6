"""Learn how a command builds OpenMP programs by building and running a small one."""

from __future__ import annotations

from pathlib import Path

from msgspec import Struct

from layers import process
from layers.cases import USUAL_SUFFIXES, Language
from layers.toolchains import Tool
from layers.toolchains.native import OLD_C_FLAGS

# Each prints `_OPENMP` if directives are on, and needs its language's library in order to link.
_C_TRIAL = """#include <stdio.h>
#include <omp.h>
int main(void) {
  int threads = 0;
#pragma omp parallel reduction(+ : threads)
  threads += omp_get_num_threads() > 0;
#ifdef __cplusplus
  delete new volatile int;
  try { throw threads; } catch (int) {}
#endif
  return printf("%ld\\n", (long)_OPENMP) < 0;
}
"""
_FORTRAN_TRIAL = """program trial
  use omp_lib
  !$ print *, openmp_version
end program
"""


class Abilities(Struct, frozen=True):
    """What trying one language's command showed."""

    date: int  # Its `_OPENMP`.
    openmp: tuple[str, ...]  # `-fopenmp`, if its own flags leave directives off.
    lenient: tuple[str, ...]
    libraries: tuple[str, ...]
    warnings: tuple[str, ...]  # The flags that make it mention a directive that it ignores.


class CommandTrial:
    def __init__(self, tool: Tool, language: Language, folder: Path, timeout: float):
        self._tool, self._language, self._folder, self._timeout = tool, language, folder, timeout
        self._file = f"trial{USUAL_SUFFIXES[language]}"
        (folder / self._file).write_text(_FORTRAN_TRIAL if language == "fortran" else _C_TRIAL)

    def find_abilities(self) -> Abilities | str:
        """What the command can do, or else what went wrong."""
        problems = []
        for openmp in ((), ("-fopenmp",)):
            ran = self._compile(*openmp, "-o", "trial")
            ran = self._run("./trial") if ran.ok else ran
            if ran.ok and ran.out.strip().isdigit():
                return self._try_flags(int(ran.out), openmp)
            problems.append("its directives are off" if ran.ok else ran.transcript(8))
        return "\n".join(dict.fromkeys(problems))

    def _try_flags(self, date: int, openmp: tuple[str, ...]) -> Abilities:
        def keep_if_taken(*flags: str) -> tuple[str, ...]:
            ran = self._compile(*openmp, *flags, "-c")
            is_named = any(flag.lstrip("-").split("=")[-1] in ran.err for flag in flags)
            return flags if ran.ok and not is_named else ()

        old = ("-ffree-line-length-none",) if self._language == "fortran" else OLD_C_FLAGS
        # Clang and GCC call libatomic for types such as long double.
        has_atomic = self._compile(*openmp, "-latomic", "-o", "trial").ok
        libraries = ("-lm", "-latomic") if has_atomic else ("-lm",)
        warnings = keep_if_taken("-Wunknown-pragmas")
        return Abilities(date, openmp, keep_if_taken(*old), libraries, warnings)

    def _compile(self, *options: str) -> process.Completed:
        return self._run(*self._tool.argv, self._file, *options)

    def _run(self, *argv: str) -> process.Completed:
        return process.run(argv, cwd=self._folder, env=self._tool.env, timeout=self._timeout)
