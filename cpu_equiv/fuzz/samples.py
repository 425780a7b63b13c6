"""One generated construct with its right output, and the programs that hold one or many."""

from __future__ import annotations

import re
from collections.abc import Sequence

from msgspec import Struct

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


class Sample(Struct, frozen=True):
    body: tuple[str, ...]  # The lines of a function that prints `expected`.
    expected: str
    declarations: tuple[str, ...] = ()  # At file scope. Equal names must have equal text.
    openmp: str = "4.5"  # What it needs beyond what its directives show.

    @property
    def directives(self) -> list[str]:
        return [line for line in self.body if line.startswith("#pragma")]

    @property
    def offloads(self) -> bool:
        return any(line.startswith("#pragma omp target") for line in self.body)


def pragma(*words: str) -> str:
    return " ".join(["#pragma omp", *filter(None, words)])


def indent(lines: Sequence[str]) -> list[str]:
    return [line if line.startswith("#") else f"  {line}" for line in lines]


def block(head: str, lines: Sequence[str]) -> list[str]:
    return [f"{head} {{".lstrip(), *indent(lines), "}"]


def write_program(sample: Sample) -> str:
    main = block("int main(void)", [*sample.body, "return 0;"])
    return "\n".join([*_write_preamble([sample]), *main, ""])


def write_pack(samples: Sequence[Sample]) -> tuple[str, list[range]]:
    """A program of many samples, and the lines on which each stands."""
    lines = [*(f"#include <{name}>" for name in _PACK_HEADERS), *_write_preamble(samples)]
    spans = []
    for index, sample in enumerate(samples):
        function = block(f"static void sample_{index}(void)", sample.body)
        spans.append(range(len(lines) + 1, len(lines) + 1 + len(function)))
        lines += function
    cases = "\n".join(f"    case {n}: sample_{n}(); break;" for n in range(len(samples)))
    lines.append(_PACK_MAIN.format(count=len(samples), cases=cases, mark=END_MARK))
    return "\n".join(lines), spans


def _write_preamble(samples: Sequence[Sample]) -> list[str]:
    text = "\n".join(line for sample in samples for line in sample.body)
    includes = [f"#include <{name}>" for name, use in _HEADERS.items() if re.search(use, text)]
    return [*includes, *dict.fromkeys(line for sample in samples for line in sample.declarations)]
