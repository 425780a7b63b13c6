"""One generated construct with its right output, and the programs that hold one or many."""

from __future__ import annotations

import re
from collections.abc import Sequence

from msgspec import Struct

from layers.cases import Language

_HEADERS = {"omp.h": r"\bomp_", "stdio.h": r"\bprintf\b", "stdlib.h": r"\b(?:abort|calloc)\b"}

END_MARK = "<end>"
# The samples run in turn from the one that the first argument names, so a crash costs only a
# restart. The second lists, between commas, those that have failed already.
# Processor time stops a runaway loop, whatever the machine's load; the alarm stops a deadlock.
_PACK_HEADERS = ("stdio.h", "stdlib.h", "string.h", "sys/time.h", "unistd.h")
_PACK_MAIN = """int main(int argc, char **argv) {{
  for (int index = atoi(argv[1]); index < {count}; index++) {{
    struct itimerval limit = {{{{0, 0}}, {{2, 0}}}};
    setitimer(ITIMER_PROF, &limit, 0);
    alarm(10);
    char name[16];
    sprintf(name, ",%d,", index);
    switch (strstr(argv[2], name) ? -1 : index) {{
{cases}
    }}
    printf("{mark}\\n");
    fflush(stdout);
  }}
  return 0;
}}
"""


_FORTRAN_PACK_MAIN = """program pack
  use iso_c_binding
  interface
    subroutine limit_time(timer, limits, old) bind(c, name="setitimer")
      import
      integer(c_int), value :: timer
      integer(c_long) :: limits(4), old(4)
    end subroutine
  end interface
  integer(c_long) :: old(4)
  character(4096) :: first, failed, name
  call get_command_argument(1, first)
  call get_command_argument(2, failed)
  read (first, *) number
  do number = number, {count} - 1
    call limit_time(2, int([0, 0, 2, 0], c_long), old)
    call limit_time(0, int([0, 0, 10, 0], c_long), old)
    write (name, '(",", i0, ",")') number
    select case (merge(-1, number, index(failed, trim(name)) > 0))
{cases}
    end select
    print '(a)', '{mark}'
    flush (6)
  end do
end program
"""
_SENTINELS = ("#pragma omp ", "!$omp ")


class Sample(Struct, frozen=True):
    body: tuple[str, ...]  # The lines of a function that prints `expected`.
    expected: str
    declarations: tuple[str, ...] = ()  # At file scope. Equal names must have equal text.
    openmp: str = "4.5"  # What it needs beyond what its directives show.
    language: Language = "c"

    @property
    def directives(self) -> list[str]:
        return [line for line in (*self.declarations, *self.body) if line.startswith(_SENTINELS)]

    @property
    def offloads(self) -> bool:
        return any("omp target" in line for line in self.directives)


def pragma(*words: str) -> str:
    return " ".join(["#pragma omp", *filter(None, words)])


def indent(lines: Sequence[str]) -> list[str]:
    return [line if line.startswith(_SENTINELS) else f"  {line}" for line in lines]


def block(head: str, lines: Sequence[str]) -> list[str]:
    return [f"{head} {{".lstrip(), *indent(lines), "}"]


def write_program(sample: Sample) -> str:
    if sample.language == "fortran":
        return "\n".join([*_write_fortran_unit("program main", sample), ""])
    main = block("int main(void)", [*sample.body, "return 0;"])
    return "\n".join([*_write_preamble([sample]), *main, ""])


def write_pack(samples: Sequence[Sample]) -> tuple[str, list[range]]:
    """A program of many samples in one language, and the lines on which each stands."""
    is_fortran = samples[0].language == "fortran"
    lines = [f"#include <{name}>" for name in _PACK_HEADERS] + _write_preamble(samples)
    lines = [] if is_fortran else "\n".join(lines).split("\n")
    spans, cases = [], []
    for n, sample in enumerate(samples):
        if is_fortran:
            function = _write_fortran_unit(f"subroutine sample_{n}", sample)
            cases.append(f"    case ({n}); call sample_{n}")
        else:
            function = block(f"static void sample_{n}(void)", sample.body)
            cases.append(f"    case {n}: sample_{n}(); break;")
        spans.append(range(len(lines) + 1, len(lines) + 1 + len(function)))
        lines += function
    main = _FORTRAN_PACK_MAIN if is_fortran else _PACK_MAIN
    lines.append(main.format(count=len(samples), cases="\n".join(cases), mark=END_MARK))
    return "\n".join(lines), spans


def _write_fortran_unit(head: str, sample: Sample) -> list[str]:
    uses = ["use omp_lib"] if any("omp_" in line for line in sample.body) else []
    return [head, *indent([*uses, *sample.body]), "end"]


def _write_preamble(samples: Sequence[Sample]) -> list[str]:
    text = "\n".join(line for sample in samples for line in sample.body)
    includes = [f"#include <{name}>" for name, use in _HEADERS.items() if re.search(use, text)]
    return [*includes, *dict.fromkeys(line for sample in samples for line in sample.declarations)]
