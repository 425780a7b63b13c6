"""Questions to the table of directives and clauses. Other sets of OpenMP words follow from here."""

from __future__ import annotations

from layers.openmp.entries import Argument, Association, ByVersion, Role, Trait
from layers.openmp.table import CLAUSE_ENTRIES, DIRECTIVE_ENTRIES

OLDEST = "3.0"

DIRECTIVE_TABLE = {entry.name: entry for entry in DIRECTIVE_ENTRIES}
CLAUSE_TABLE = {entry.name: entry for entry in CLAUSE_ENTRIES}


def list_directives(role: Role) -> frozenset[str]:
    """The leaves that have any of these roles."""
    return frozenset(entry.name for entry in DIRECTIVE_ENTRIES if entry.role & role)


def list_associated(*associations: Association) -> frozenset[str]:
    return frozenset(entry.name for entry in DIRECTIVE_ENTRIES if entry.association in associations)


def list_takers(*clauses: str, openmp: str = "6.0") -> frozenset[str]:
    """The leaves that take any of these clauses in a version."""
    dated = (pair for clause in clauses for pair in CLAUSE_TABLE[clause].directives.items())
    return frozenset(leaf for since, leaves in dated if since <= openmp for leaf in leaves)


def list_clauses(traits: Trait) -> frozenset[str]:
    """The clauses that have any of these traits."""
    return frozenset(entry.name for entry in CLAUSE_ENTRIES if entry.traits & traits)


def list_clauses_taking(*arguments: Argument) -> frozenset[str]:
    return frozenset(entry.name for entry in CLAUSE_ENTRIES if entry.argument in arguments)


def _date(words: ByVersion) -> dict[str, str]:
    return {word: version for version, added in words.items() for word in added}


def _group_clauses() -> dict[str, dict[str, str]]:
    grouped: dict[str, dict[str, str]] = {name: {} for name in DIRECTIVE_TABLE}
    for entry in CLAUSE_ENTRIES:
        for leaf, version in _date(entry.directives).items():
            grouped[leaf][entry.name] = version
    return grouped


# Each of these gives the version that added a word.
DIRECTIVES: dict[str, str] = {entry.name: entry.since for entry in DIRECTIVE_ENTRIES}
CLAUSES: dict[str, str] = {entry.name: min(entry.directives) for entry in CLAUSE_ENTRIES}
CLAUSES_OF = _group_clauses()
FOLLOWERS = {entry.name: _date(entry.followers) for entry in DIRECTIVE_ENTRIES if entry.followers}
BEGIN_FORMS: dict[str, str] = {e.name: e.begin_since for e in DIRECTIVE_ENTRIES if e.begin_since}
MODIFIERS = {entry.name: _date(entry.added) for entry in CLAUSE_ENTRIES if entry.added}

MAP_TYPES = tuple(CLAUSE_TABLE["map"].keywords)
SCHEDULE_KINDS = tuple(CLAUSE_TABLE["schedule"].keywords)
LINEAR_KINDS = tuple(CLAUSE_TABLE["linear"].keywords)
DEFAULT_MAP_TYPES = {entry.name: entry.map_type for entry in DIRECTIVE_ENTRIES if entry.map_type}
INTRINSIC_REDUCTIONS = frozenset({"min", "max", "iand", "ior", "ieor"})
SWITCHES = list_clauses_taking("switch")
ATTRIBUTE_CLAUSES = list_clauses(Trait.ATTRIBUTE)
LIST_CLAUSES = list_clauses_taking("list")
