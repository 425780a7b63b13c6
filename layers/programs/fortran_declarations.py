"""Apply a Fortran specification statement, as fparser read it, to its scope."""

from __future__ import annotations

import re
from collections.abc import Callable

from layers.openmp.constructs import Variable
from layers.programs.fortran_scopes import ScopingUnit
from layers.programs.fortran_statements import (
    Node,
    find_first_name,
    list_items,
    list_parts,
    name_rule,
    walk,
)


def declare(statement: Node, scope: ScopingUnit) -> bool:
    """Return whether it was a specification statement."""
    if reader := _READERS.get(name_rule(statement)):
        reader(statement, scope)
    return reader is not None


def give_type(variable: Variable, specifier: Node) -> None:
    keyword = str(specifier).partition("(")[0].strip().lower()
    variable.is_character = keyword.startswith("character")
    if keyword == "class":  # OpenMP 5 leaves the maps of polymorphic variables open.
        variable.shape = "unknown"
    elif variable.shape != "array":
        variable.shape = "struct" if keyword == "type" else "scalar"


def _give_bounds(variable: Variable, bounds: Node | None) -> None:
    if bounds is not None:
        variable.shape = "array"
        variable.is_assumed_size = name_rule(bounds) == "Assumed_Size_Spec"


def _save(variable: Variable) -> None:
    variable.static, variable.may_be_automatic = True, False


def _give_attribute(variable: Variable, attribute: str) -> None:
    if attribute == "save":
        _save(variable)
    elif attribute == "optional":
        variable.is_optional = True
    elif attribute == "target":
        variable.is_target = True
    elif attribute == "pointer":
        variable.indirection = "pointer"
    elif attribute == "allocatable":
        variable.indirection = "allocatable"


def _read_type_declaration(statement: Node, scope: ScopingUnit) -> None:
    specifier, listed, entities = statement.items
    attributes = {str(a).partition("(")[0].strip().lower(): a for a in list_items(listed)}
    for entity in list_items(entities):
        name = find_first_name(entity)
        if attributes.keys() & {"private", "public"}:
            scope.access[name] = "private" in attributes
        if attributes.keys() & {"parameter", "external", "intrinsic"}:
            scope.names[name] = None
            continue
        _, bounds, _, initialiser = entity.items
        variable = scope.declare(name)
        if bounds is None and "dimension" in attributes:
            bounds = attributes["dimension"].items[1]
        _give_bounds(variable, bounds)
        give_type(variable, specifier)
        for attribute in attributes:
            _give_attribute(variable, attribute)
        if initialiser is not None:
            _save(variable)


def _read_attribute(statement: Node, scope: ScopingUnit) -> None:
    """Read a statement such as `allocatable`, whose entities may have bounds."""
    attribute = name_rule(statement).removesuffix("_Stmt").lower()
    for entity in (item for part in list_parts(statement) for item in list_items(part)):
        variable = scope.declare(find_first_name(entity))
        _give_attribute(variable, attribute)
        _give_bounds(variable, next(iter(list_parts(entity)[1:]), None))


def _read_dimension(statement: Node, scope: ScopingUnit) -> None:
    for name, bounds in statement.items[0]:
        _give_bounds(scope.declare(str(name)), bounds)


def _read_save(statement: Node, scope: ScopingUnit) -> None:
    entities = list_items(statement.items[1])
    scope.saves_all |= not entities
    for entity in entities:
        if name_rule(entity) == "Name":  # A common block is static already.
            _save(scope.declare(str(entity)))
    for variable in () if entities else filter(None, scope.names.values()):
        if not variable.is_dummy:
            _save(variable)


def _read_common(statement: Node, scope: ScopingUnit) -> None:
    for block, members in statement.items[0]:
        for member in list_items(members):
            variable = scope.declare(find_first_name(member))
            variable.block = f"/{block or ''}/"
            _save(variable)
            _give_bounds(variable, next(iter(list_parts(member)[1:]), None))


def _read_data(statement: Node, scope: ScopingUnit) -> None:
    for group in statement.items:
        for target in list_items(group.items[0]):
            _save(scope.declare(find_first_name(target)))


def _read_equivalence(statement: Node, scope: ScopingUnit) -> None:
    for group in (part for part in walk(statement) if name_rule(part) == "Equivalence_Set"):
        for member in (item for part in list_parts(group) for item in list_items(part)):
            variable = scope.declare(find_first_name(member))
            variable.doubt = "it shares its storage through 'equivalence'"


def _read_cray_pointer(statement: Node, scope: ScopingUnit) -> None:
    for pair in list_items(statement.items[1]):
        pointer, pointee = (scope.declare(find_first_name(part)) for part in pair.items)
        pointer.doubt = pointee.doubt = "it is a Cray pointer or pointee"


def _read_constants(statement: Node, scope: ScopingUnit) -> None:
    """Read a statement whose last list names what is no variable."""
    lists = [part for part in list_parts(statement) if "Attr_Spec" not in name_rule(part)]
    scope.names.update(dict.fromkeys(map(find_first_name, list_items(lists[-1]))))


def _read_namelist(statement: Node, scope: ScopingUnit) -> None:
    scope.names.update(dict.fromkeys(str(group) for group, _ in statement.items))


def _read_access(statement: Node, scope: ScopingUnit) -> None:
    keyword, names = statement.items
    if names is None:
        scope.is_private = keyword == "PRIVATE"
    scope.access.update(dict.fromkeys(map(str, list_items(names)), keyword == "PRIVATE"))


def _read_implicit(statement: Node, scope: ScopingUnit) -> None:
    if statement.items[0] == "NONE":
        scope.types_implicitly = False
        return
    scope.types_implicitly = True
    for rule in list_items(statement.items[0]):
        specifier, letters = rule.items
        if re.match("TYPE|CLASS|CHARACTER", str(specifier)):
            for first, last in (span.items for span in list_items(letters)):
                codes = range(ord(first.lower()), ord((last or first).lower()) + 1)
                scope.derived_letters.update(map(chr, codes))


_READERS: dict[str, Callable[[Node, ScopingUnit], None]] = {
    "Type_Declaration_Stmt": _read_type_declaration,
    **dict.fromkeys(("Allocatable_Stmt", "Pointer_Stmt"), _read_attribute),
    **dict.fromkeys(("Optional_Stmt", "Target_Stmt"), _read_attribute),
    **dict.fromkeys(("Parameter_Stmt", "Enumerator_Def_Stmt"), _read_constants),
    **dict.fromkeys(("External_Stmt", "Intrinsic_Stmt"), _read_constants),
    "Procedure_Declaration_Stmt": _read_constants,
    "Dimension_Stmt": _read_dimension,
    "Save_Stmt": _read_save,
    "Common_Stmt": _read_common,
    "Data_Stmt": _read_data,
    "Equivalence_Stmt": _read_equivalence,
    "Cray_Pointer_Stmt": _read_cray_pointer,
    "Namelist_Stmt": _read_namelist,
    "Access_Stmt": _read_access,
    "Implicit_Stmt": _read_implicit,
}
