"""What a program's directives demand of the runtimes, and what they leave open."""

from __future__ import annotations

import os
import re
from collections.abc import Iterable, Mapping, Sequence
from functools import cached_property

from layers.execution.lines import Line
from layers.openmp.directives import Clause
from layers.openmp.entries import Role, Trait
from layers.openmp.lists import read_list
from layers.openmp.specification import list_clauses, list_directives
from layers.programs.model import Construct, read_model
from layers.programs.preprocessing import Source

_DEVICE_LEAVES = list_directives(Role.DEVICE)
_THREAD_LEAVES = list_directives(Role.TEAM | Role.TASK)
_REDUCING = list_clauses(Trait.REDUCES)
_POLICIES = ("close", "spread", "primary")
# With these, two right compilers may run different code.
_VENDOR_MACRO = re.compile(r"\b__(?:clang|GNUC|GFORTRAN|flang|llvm|INTEL|NVCOMPILER)\w*")
_SELECTING = frozenset({"metadirective", "declare variant", "dispatch"})


class Demands:
    def __init__(self, sources: Sequence[Source]):
        self._sources = sources
        self.constructs = [c for source in sources for c in read_model(source).constructs]
        self.lines: Mapping[int, Line] = {}  # Of the calls in the original's executable.

    @cached_property
    def _on_host(self) -> list[Construct]:
        return [c for c in self.constructs if not _is_in_target(c)]

    @cached_property
    def _on_device(self) -> list[Construct]:
        return [c for c in self.constructs if _is_in_target(c)]

    @cached_property
    def _device_directives(self) -> list[Construct]:
        return [c for c in self.constructs if _DEVICE_LEAVES.intersection(c.directive.leaves[:1])]

    @property
    def has_host_threads(self) -> bool:
        return any(_THREAD_LEAVES.intersection(c.directive.leaves) for c in self._on_host)

    @property
    def has_host_teams(self) -> bool:
        return any("parallel" in c.directive.leaves for c in self._on_host)

    @property
    def may_fall_back(self) -> bool:
        """Whether a team of a target region may be formed on the host instead."""
        has_team = any("parallel" in c.directive.leaves for c in self._on_device)
        return has_team and self.chooses_devices

    @property
    def has_threads(self) -> bool:
        return any(_THREAD_LEAVES.intersection(c.directive.leaves) for c in self.constructs)

    @property
    def uses_devices(self) -> bool:
        return bool(self._device_directives)

    @property
    def steers_teams(self) -> bool:
        """Whether any clause says how a team on the host is formed, or shares out a loop."""
        teams = [c for c in self._on_host if "parallel" in c.directive.leaves]
        return _has_clause(teams, "if", "num_threads", "proc_bind") or _has_clause(
            self._on_host, "schedule"
        )

    @property
    def binds_threads(self) -> bool:
        return _has_clause(self._on_host, "proc_bind")

    @property
    def chooses_devices(self) -> bool:
        return _has_clause(self._device_directives, "if", "device")

    @property
    def depends_on_compiler(self) -> bool:
        """Whether the program itself runs other constructs with another compiler."""
        if any(_SELECTING.intersection(c.directive.leaves) for c in self.constructs):
            return True
        return any(_VENDOR_MACRO.search(source.text) for source in self._sources)

    @property
    def shares_memory(self) -> bool:
        """Whether kernels may use the host's addresses."""
        return _has_clause(self.constructs, "unified_shared_memory", "unified_address", "self_maps")

    @property
    def has_temporaries(self) -> bool:
        """Whether a compiler may fetch partial results into storage of its own."""
        return _has_clause(self._on_device, *_REDUCING, "lastprivate")

    @cached_property
    def demanded_copies(self) -> set[str]:
        """The directions in which any right compiler copies what the original's build does."""
        directions = {"to", "from"}
        for construct in self._device_directives:
            for clause in construct.directive.clauses:
                is_copied = "firstprivate" in (clause.name, *(clause.tokens or ()))
                # A private copy may be packed with others, or travel in the arguments.
                if is_copied and _lists_aggregate(construct, clause):
                    directions.discard("to")
        for construct in self._on_device:
            # A variable that the region uses only through private copies need not be mapped.
            clauses = () if construct.is_target_region else construct.directive.find_all("private")
            if any(_lists_aggregate(construct, clause) for clause in clauses):
                directions.discard("to")
        return directions

    def has_league(self, *, with_targets: bool) -> bool:
        """Whether it has a `teams` construct on the host, or with target regions anywhere."""
        constructs = self.constructs if with_targets else self._on_host
        return any("teams" in construct.directive.leaves for construct in constructs)

    def choose_binding(self) -> str:
        """A default policy that the fewest clauses name, so that a lost clause shows."""
        clauses = (clause for c in self._on_host for clause in c.directive.find_all("proc_bind"))
        named = [clause.argument.replace("master", "primary") for clause in clauses]
        return min(_POLICIES, key=named.count)

    def choose_threads(self, counts: Sequence[int]) -> int:
        """A default team size among `counts` that no clause names, so that a lost clause shows."""
        clauses = (clause for c in self._on_host for clause in c.directive.find_all("num_threads"))
        named = [clause.argument for clause in clauses]
        return min(counts, key=lambda count: (count == 1, named.count(str(count))))

    def locate(self, call: int, leaf: str) -> Construct | None:
        """The construct with this leaf that the original's call belongs to."""
        return next(iter(self._list_at(call, {leaf})), None)

    def locate_scheduled(self, call: int) -> Construct | None:
        """The loop of the original's call, if it surely names its schedule."""
        loops = self._list_at(call, {"for", "do", "loop", "sections", "workshare"})
        clauses = [loop.directive.find("schedule") for loop in loops]
        is_named = all(clause and "auto" not in (clause.tokens or ()) for clause in clauses)
        return loops[0] if loops and is_named else None

    def _list_at(self, call: int, leaves: set[str]) -> list[Construct]:
        """The innermost constructs around the call's line. A macro may put several on one line."""
        if not (line := self.lines.get(call)):
            return []
        around = [
            construct
            for construct in self.constructs
            if leaves.intersection(construct.directive.leaves)
            and construct.line <= line.number <= construct.last_line
            and os.path.realpath(construct.file) == os.path.realpath(line.file)
        ]
        return [construct for construct in around if construct.line == around[-1].line]


def _is_in_target(construct: Construct) -> bool:
    return any(c.is_target_region for c in (construct, *construct.list_enclosing()))


def _lists_aggregate(construct: Construct, clause: Clause) -> bool:
    variables = (construct.visible.get(item.name or "") for item in read_list(clause))
    return not all(variable and variable.shape in ("scalar", "pointer") for variable in variables)


def _has_clause(constructs: Iterable[Construct], *names: str) -> bool:
    return any(clause.name in names for c in constructs for clause in c.directive.clauses)
