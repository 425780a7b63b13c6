"""The types of the entries in `table`."""

from __future__ import annotations

from collections.abc import Mapping, Sequence
from enum import Flag, auto
from typing import Literal

from msgspec import Struct

Version = Literal["3.0", "3.1", "4.0", "4.5", "5.0", "5.1", "5.2", "6.0"]
ByVersion = Mapping[Version, Sequence[str]]  # Words, under the version that added them.
Association = Literal["block", "loop", "standalone", "declarative"]

# What a clause's parentheses hold. OpenMP 6.0 gave each switch an optional condition.
Argument = Literal["none", "switch", "condition", "integer", "constant", "keyword", "list", "other"]


class Role(Flag):
    """What a directive does."""

    NONE = 0
    TEAM = auto()  # It creates threads or teams.
    TASK = auto()  # It creates explicit tasks.
    WORKSHARING = auto()
    TRANSFORMATION = auto()  # It rewrites loops.
    DEVICE = auto()  # It runs on a device, or moves data to or from one.
    FILE_SCOPE = auto()  # In C it stands outside any function.


class Trait(Flag):
    """What a clause does."""

    NONE = 0
    ATTRIBUTE = auto()  # It gives its items a data-sharing or data-mapping attribute.
    PRIVATISES = auto()  # The construct works on a copy of each item.
    REDUCES = auto()
    MOVES_DATA = auto()
    POINTERS = auto()  # Its items are pointers.
    MEMORY_ORDER = auto()
    LAUNCH_SIZE = auto()  # It bounds the number of teams or threads.
    MODIFIERS_LAST = auto()  # Its modifiers follow the colon.
    ON_END = auto()  # Before OpenMP 5.2, Fortran wrote it on the `end` directive.


class DirectiveEntry(Struct, frozen=True):
    name: str
    since: Version
    association: Association
    role: Role = Role.NONE
    followers: ByVersion = {}  # The leaves that may come next in a compound name.
    begin_since: Version | None = None  # When it gained a form with `begin`.
    map_type: str | None = None  # That of a `map` clause without one, if not `tofrom`.


class ClauseEntry(Struct, frozen=True):
    name: str
    argument: Argument
    directives: ByVersion  # Those that take it.
    traits: Trait = Trait.NONE
    added: ByVersion = {}  # Later keywords, modifiers and forms. `features` names the forms.
    keywords: Sequence[str] = ()  # Its kinds, where a rule tells them apart.
    defaults: Sequence[str] = ()  # The arguments that say what holds without it.
