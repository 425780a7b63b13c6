"""What a program's text says about the evidence that it offers.

These are readings of its words, so they only choose which evidence to ask for and to believe.
"""

from __future__ import annotations

import re
from collections.abc import Iterator, Sequence
from functools import cached_property

from layers.openmp.brackets import find_closer
from layers.openmp.entries import Role
from layers.openmp.specification import list_directives
from layers.programs.preprocessing import Source

DEVICE_ROUTINE = re.compile(r"\bomp_(?:target_\w+|get_mapped_ptr|get_(?:num_)?interop_\w+)")

_STRING = re.compile(r'"(?:\\.|[^"\\\n])*"')
_FORTRAN_PROSE = re.compile(r"""'[^'\n]*'|"[^"\n]*"|!(?!\$).*""")
_MAIN = re.compile(r"\bmain\s*\([^(){};]*\)[^{}()]*\{")
_FAILING_RETURN = re.compile(r"\breturn\b(?![\s(]*0[\s)]*;)([^;]+);")
_FAILING_CALL = re.compile(
    r"\b_?(?:[eE]xit|quick_exit)\s*\((?!\s*0\s*\))([^;\n]*)"
    r"|\b(?:abort|__builtin_(?:abort|trap)|__assert_fail)\b"
)
_FAILING_STOP = re.compile(r"\berror\s*stop\b|\bstop[ \t]+(?!0\b)(\w+)")
# A failure that these guard is about the set-up, and checks no result.
_SET_UP = re.compile(
    r"argc|argv|argument|alloc|open|scanf|read|stat\b|errno|(?i:null)|void \*\)\s*0|usage"
)
_PRINTS = r"printf|puts|putc|write|\bprint\b|\bc(?:out|err|log)\b|perror"
_WRITES_ASIDE = r"\b(?:stderr|cerr|clog|perror|error_unit|dprintf)\b|write\s*\(\s*[02]\s*,"
_WRITES_FILES = r"\b(?:f(?:re)?open|open|creat|o?fstream)\b"
_ASKS_FOR_HOST = r"\bomp_(?:set_default_device|get_initial_device|initial_device)\b"
# OpenMP, or the language, lets each implementation choose what these give.
_CHOSEN_VALUES = re.compile(
    r"\bomp_get_(?:(?:max|supported)_active_levels|thread_limit|wtick|num_places|place_\w+"
    r"|partition_\w+|proc_bind|schedule|dynamic|nested|max_task_priority|max_teams"
    r"|teams_thread_limit|affinity_format|default_allocator|num_devices|initial_device"
    r"|device_num)\b|\bomp_(?:display|capture)_\w+|\bsizeof\s*\(\s*omp_\w+"
    r"|\b(?:random_number|compiler_version|compiler_options|openmp_version)\b"
)
_VERSION_MACRO = re.compile(r"\b__(?:VERSION|clang_(?:version|major|minor)|GNUC(?:_MINOR)?)__\b")


class Traits:
    def __init__(self, sources: Sequence[Source]):
        self._sources = sources
        self.directives = [active.directive for source in sources for active in source.directives]
        self._leaves = {leaf for directive in self.directives for leaf in directive.leaves}

    @cached_property
    def offloads(self) -> bool:
        """Whether it has device directives, or calls the routines of the offload runtime."""
        names = (directive.name for directive in self.directives)
        has_directive = any(name.startswith(("target", "declare target")) for name in names)
        return has_directive or self.mentions(DEVICE_ROUTINE.pattern)

    @cached_property
    def _code(self) -> str:
        return "\n".join(map(_read_code, self._sources))

    def mentions(self, pattern: str) -> bool:
        """Whether the program's own code, once preprocessed, matches a regular expression."""
        return re.search(pattern, self._code) is not None

    def has_role(self, role: Role) -> bool:
        return not self._leaves.isdisjoint(list_directives(role))

    @property
    def is_concurrent(self) -> bool:
        """Whether it may run anything at the same time, so that a race could hide in it."""
        is_disguised = any("metadirective" in leaf for leaf in self._leaves)
        return is_disguised or self.has_role(Role.TEAM | Role.TASK | Role.WORKSHARING | Role.DEVICE)

    @property
    def prints(self) -> bool:
        return self.mentions(_PRINTS)

    @property
    def writes_stderr(self) -> bool:
        return self.mentions(_WRITES_ASIDE)

    @property
    def writes_files(self) -> bool:
        return self.mentions(_WRITES_FILES)

    @property
    def may_ask_for_host(self) -> bool:
        return self.mentions(_ASKS_FOR_HOST) or any(d.find("device") for d in self.directives)

    @property
    def shows_who_works(self) -> bool:
        """Whether it asks which thread runs a piece of work that any thread may take."""
        schedules = (c.argument or "" for d in self.directives for c in d.find_all("schedule"))
        is_dealt = any("static" not in schedule for schedule in schedules)
        is_taken = self.has_role(Role.TASK) or not self._leaves.isdisjoint(("sections", "single"))
        return (is_dealt or is_taken) and self.mentions(r"\bomp_get_thread_num\b")

    @cached_property
    def may_fail(self) -> bool:
        """Whether it has any way to exit with a failing status."""
        return any(self._list_failures())

    @cached_property
    def checks_itself(self) -> bool:
        """Whether its results decide its exit status, and not only its set-up."""
        first = re.search(r"pragma omp|\$omp|\bomp(?:_|::)", self._code)
        for failure in self._list_failures():
            status = next(filter(None, failure.groups()), "1")
            before = self._code[max(0, failure.start() - 300) : failure.start()]
            guard = re.split(r"\bif\b", before)[-1]
            if re.search(r"[A-Za-z_]", status):
                return True
            if first and first.start() < failure.start() and not self._is_set_up(guard):
                return True
        return False

    @cached_property
    def free_choice(self) -> str | None:
        """Name something that it asks for, and that each implementation may choose."""
        if found := _CHOSEN_VALUES.search(self._code):
            return found[0].replace("(", " ")
        for source in self._sources:
            printed = (line for line in source.text.split("\n") if not re.match(r"\s*#", line))
            if found := _VERSION_MACRO.search("\n".join(printed)):
                return found[0]
        schedules = (c.argument or "" for d in self.directives for c in d.find_all("schedule"))
        is_free = "taskloop" in self._leaves or any(re.search("auto|guided", s) for s in schedules)
        if is_free and self.mentions(r"\bomp_get_thread_num\b"):
            return "the division of a loop among threads"
        return None

    def _list_failures(self) -> Iterator[re.Match[str]]:
        yield from _FAILING_CALL.finditer(self._code)
        if self._sources[0].language == "fortran":
            yield from _FAILING_STOP.finditer(self._code)
        elif main := _MAIN.search(self._code):
            end = find_closer(self._code, main.end() - 1, "{}")
            yield from _FAILING_RETURN.finditer(self._code, main.end(), end)

    def _is_set_up(self, guard: str) -> bool:
        pointer = re.match(r"\s*\(\s*!\s*(\w+)", guard)
        is_acquired = pointer and self.mentions(rf"\b{pointer[1]}\s*=[^;]*(?:alloc|open|new)")
        return bool(is_acquired or _SET_UP.search(guard.replace("thread", "")))


def _read_code(source: Source) -> str:
    """A file's preprocessed text without its strings and comments. Fortran's is in lower case."""
    text = "\n".join(part.text for part in source.segments if not part.system)
    if source.language == "fortran":
        return _FORTRAN_PROSE.sub('""', text).lower()
    return _STRING.sub('""', text)
