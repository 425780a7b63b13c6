"""A Fortran scoping unit: its names, its host, the modules that it uses, and implicit typing."""

from __future__ import annotations

import re
from collections import ChainMap
from dataclasses import dataclass, field
from typing import Literal

from layers.openmp.constructs import Construct, Variable

Kind = Literal["program", "module", "procedure", "block", "associate"]

_INTRINSIC_MODULES = re.compile(r"omp_lib(_kinds)?|iso_\w+|ieee_\w+|openacc(_kinds)?")
# What those modules hold. None of it is a variable.
_INTRINSIC_NAMES = re.compile(
    r"(omp|c|ieee|iostat|stat|acc)_\w+|openmp_version|(in|out)put_unit|error_unit"
    r"|(int|real)\d+|\w+_(kinds|storage_size)"
)


@dataclass(eq=False)
class ScopingUnit:
    kind: Kind
    host: ScopingUnit | None = None
    owner: Construct | None = None  # The construct that a `block` or an `associate` is in.
    names: dict[str, Variable | None] = field(default_factory=dict)  # None is no variable.
    mentioned: set[str] = field(default_factory=set)  # Words that may be implicit variables.
    types_implicitly: bool = True
    derived_letters: set[str] = field(default_factory=set)  # By `implicit type(…)` and the like.
    saves_all: bool = False
    is_private: bool = False  # By default, in a module.
    access: dict[str, bool] = field(default_factory=dict)  # Whether each named one is private.
    unseen: str | None = None  # A module or a file that may declare any name here.

    def __post_init__(self) -> None:
        if self.host:
            self.types_implicitly = self.host.types_implicitly
            self.derived_letters = set(self.host.derived_letters)

    @property
    def visible(self) -> ChainMap[str, Variable | None]:
        return ChainMap(*(scope.names for scope in self._list_outwards()))

    @property
    def unit(self) -> ScopingUnit:
        """The program, module or procedure that it is or is in."""
        units = ("program", "module", "procedure")
        return next(scope for scope in self._list_outwards() if scope.kind in units)

    @property
    def is_whole(self) -> bool:
        """Whether every declaration that holds here has been seen."""
        return not any(scope.unseen for scope in self._list_outwards())

    def declare(self, name: str) -> Variable:
        """Return this scope's own variable of a name, or a throwaway if it names no variable."""
        if name not in self.names:
            variable = self.names[name] = Variable(name, "scalar", owner=self.owner)
            variable.static = self.saves_all or self.kind in ("program", "module")
            variable.may_be_automatic = self.kind == "program" and not self.saves_all
            if name[0] in self.derived_letters:
                variable.shape = "unknown"
            if self.owner:
                self.owner.declared.append(variable)
        return self.names[name] or Variable(name)

    def find_declared(self, name: str) -> Variable | None:
        return self.visible.get(name)

    def find(self, name: str) -> Variable | None:
        """The variable that a name stands for, which its use may declare implicitly."""
        unseen = None
        for scope in self._list_outwards():
            if name in scope.names:
                return scope.names[name]
            unseen = unseen or scope.unseen
        if _INTRINSIC_NAMES.fullmatch(name):
            return None
        if unseen:
            return self.unit.declare_unseen(name, unseen)
        if not self.types_implicitly:
            return None
        users = [scope.unit for scope in self._list_outwards() if name in scope.mentioned]
        return (users[-1] if users else self.unit).declare(name)

    def declare_unseen(self, name: str, origin: str) -> Variable:
        variable = self.names[name] = Variable(name, doubt=f"it may come from {origin}")
        return variable

    def use_module(
        self, name: str, module: ScopingUnit | None, renames: dict[str, str], *, only: bool
    ) -> None:
        """Take a module's names. `renames` gives the module's name for each local one."""
        if module is None and _INTRINSIC_MODULES.fullmatch(name):
            self.names.update(dict.fromkeys(renames))
            return
        unseen = module.unseen if module else f"the module '{name}', which is not in 'sources'"
        exported = module.list_public() if module else {}
        if not only:
            self.unseen = self.unseen or unseen
            self.names.update({n: v for n, v in exported.items() if n not in renames.values()})
        for local, original in renames.items():
            if original in exported or not unseen:
                self.names[local] = exported.get(original)
            else:
                self.declare_unseen(local, unseen)

    def list_public(self) -> dict[str, Variable | None]:
        return {n: v for n, v in self.names.items() if not self.access.get(n, self.is_private)}

    def _list_outwards(self) -> list[ScopingUnit]:
        scopes = [self]
        while host := scopes[-1].host:
            scopes.append(host)
        return scopes
