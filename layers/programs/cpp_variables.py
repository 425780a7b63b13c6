"""Turn libclang's declarations into the model's variables, one for each entity."""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Iterator

from clang import cindex
from clang.cindex import Cursor

from layers.openmp.constructs import Shape, Variable
from layers.programs.cpp_text import ParsedText, name_kind, walk

FUNCTIONS = frozenset(
    "FUNCTION_DECL CXX_METHOD CONSTRUCTOR DESTRUCTOR CONVERSION_FUNCTION FUNCTION_TEMPLATE".split()
)
CLASSES = frozenset(
    "STRUCT_DECL CLASS_DECL UNION_DECL CLASS_TEMPLATE CLASS_TEMPLATE_PARTIAL_SPECIALIZATION".split()
)
# libclang has no kind of its own for a structured binding.
VARIABLES = frozenset({"VAR_DECL", "PARM_DECL", "FIELD_DECL", "UNEXPOSED_DECL"})

_REFERENCES = ("LVALUEREFERENCE", "RVALUEREFERENCE")
_ARRAYS = ("CONSTANTARRAY", "INCOMPLETEARRAY", "VARIABLEARRAY", "DEPENDENTSIZEDARRAY")
_SHAPES: dict[str, Shape] = {
    **dict.fromkeys(_ARRAYS, "array"),
    **dict.fromkeys(("ENUM", "COMPLEX", "FLOAT128", "HALF", "MEMBERPOINTER"), "scalar"),
    "POINTER": "pointer",
    "RECORD": "struct",
}
_ARITHMETIC = range(cindex.TypeKind.BOOL.value, cindex.TypeKind.NULLPTR.value + 1)


class CppVariables:
    def __init__(self, text: ParsedText):
        self._text = text
        self._known: dict[tuple[int, str], Variable] = {}
        self._declarations: dict[Variable, Cursor] = {}
        self.foldable: set[Variable] = set()  # A compiler may replace a use with its value.

    def find(self, declaration: Cursor) -> Variable:
        key = declaration.canonical.location.offset, declaration.spelling
        if key not in self._known:
            variable = self._known[key] = Variable(declaration.spelling)
            self._declarations[variable] = declaration
            self._describe(variable, declaration.get_definition() or declaration)
        return self._known[key]

    def list_rows(self) -> Iterator[tuple[Variable, set[int]]]:
        """Each variable found so far, with the rows that declare it."""
        for variable, found in self._declarations.items():
            declarations = (found, found.canonical, found.get_definition() or found)
            yield variable, {declaration.location.line for declaration in declarations}

    def learn_from_instances(self) -> None:
        """Give a variable of a dependent type the shape that all its instances agree on."""
        types: dict[tuple[int, str], list[cindex.Type]] = defaultdict(list)
        for declaration in self._list_instantiated():
            types[declaration.location.offset, declaration.spelling].append(_find_type(declaration))
        for key, variable in self._known.items():
            shapes = set(map(_find_shape, types[key]))
            if variable.shape == "unknown" and len(shapes) == 1:
                [variable.shape] = shapes
                variable.const = any(held.is_const_qualified() for held in types[key])
                variable.is_closure = any(map(_is_closure, types[key]))

    def _describe(self, variable: Variable, declaration: Cursor) -> None:
        kind, held = name_kind(declaration), _find_type(declaration)
        home = name_kind(declaration.semantic_parent)
        variable.is_reference = name_kind(declaration.type.get_canonical()) in _REFERENCES
        variable.shape = _find_shape(held)
        variable.const = held.is_const_qualified()
        variable.is_member = kind == "FIELD_DECL"
        if kind == "UNEXPOSED_DECL":
            variable.doubt = "it is a structured binding"
        elif kind == "VAR_DECL":
            variable.static = _has_static_storage(declaration)
            variable.is_static_member = home in CLASSES
            variable.thread_local = declaration.tls_kind != cindex.TLSKind.NONE
            variable.threadprivate = variable.thread_local
        is_disguised = name_kind(held) == "INT" and "int" not in declaration.type.spelling.split()
        if is_disguised and self._text.has_errors:  # Clang recovers with `int` for a bad type.
            variable.shape = "unknown"
        if variable.shape != "unknown" and not _is_dependent(held):
            _measure(variable, held)
        if _is_closure(held):
            variable.is_closure = True
            variable.captures = self._list_captured(declaration)
        if self._may_fold(variable, declaration):
            self.foldable.add(variable)

    def _may_fold(self, variable: Variable, declaration: Cursor) -> bool:
        if not self._text.is_users(declaration) or (variable.shape, variable.size) == ("struct", 1):
            return True  # The second may be an empty class, which has nothing to copy.
        if name_kind(declaration) != "VAR_DECL":
            return False
        if variable.is_reference or (variable.const and variable.shape == "pointer"):
            used = filter(None, map(find_variable_named, walk(declaration)))
            return all(map(_has_static_storage, used))
        return variable.const and "constexpr" in self._text.read(declaration)

    def _list_captured(self, closure: Cursor) -> list[Variable]:
        used = filter(None, map(find_variable_named, walk(closure)))
        start = closure.extent.start.offset
        return [self.find(found) for found in used if found.location.offset < start]

    def _list_instantiated(self) -> Iterator[Cursor]:
        """The variables of each instance that the user's code names, directly or through others."""
        waiting = list(filter(self._text.is_users, self._text.unit.cursor.get_children()))
        seen: set[int] = set()
        while waiting:
            cursor = waiting.pop()
            kind = name_kind(cursor)
            if kind in VARIABLES and _find_shape(_find_type(cursor)) != "unknown":
                yield cursor
            elif kind in ("DECL_REF_EXPR", "MEMBER_REF_EXPR", "CALL_EXPR"):
                named = cursor.referenced
                named = named and (named.get_definition() or named)
                if named and named.hash not in seen and self._text.is_users(named):
                    seen.add(named.hash)
                    is_instance = cindex.conf.lib.clang_getSpecializedCursorTemplate(named)
                    if is_instance or name_kind(named) == "FIELD_DECL":
                        waiting.append(named)
            waiting += cursor.get_children()


def find_variable_named(expression: Cursor) -> Cursor | None:
    """The declaration of the variable or member that an expression is the name of."""
    if name_kind(expression) not in ("DECL_REF_EXPR", "MEMBER_REF_EXPR", "VARIABLE_REF"):
        return None
    named = expression.referenced
    return named if named is not None and name_kind(named) in VARIABLES else None


def _find_type(declaration: Cursor) -> cindex.Type:
    """Its type without aliases. OpenMP treats a reference as what it refers to."""
    held = declaration.type.get_canonical()
    if name_kind(held) in _REFERENCES:
        return held.get_pointee()
    if name_kind(declaration) == "PARM_DECL" and name_kind(held) in (*_ARRAYS, "FUNCTIONPROTO"):
        function = declaration.semantic_parent
        for argument, adjusted in zip(
            function.get_arguments(), _list_parameter_types(function), strict=False
        ):
            if argument == declaration:
                return adjusted
        return declaration.result_type  # No type at all, for a template's parameter.
    return held


def _list_parameter_types(function: Cursor) -> list[cindex.Type]:
    """The types in a function's own type, where a parameter written as an array is a pointer."""
    canonical = function.type.get_canonical()
    return list(canonical.argument_types()) if name_kind(canonical) == "FUNCTIONPROTO" else []


def _find_shape(held: cindex.Type) -> Shape:
    kind = name_kind(held)
    if kind in _SHAPES:
        return _SHAPES[kind]
    if kind == "UNEXPOSED" and name_kind(held.get_declaration()) in CLASSES:
        return "struct"  # Such as `std::vector<T>`.
    return "scalar" if kind != "UNEXPOSED_EXPR" and held.kind.value in _ARITHMETIC else "unknown"


def _is_closure(held: cindex.Type) -> bool:
    return bool(held.spelling.removeprefix("const ").startswith("(lambda"))


def _is_dependent(held: cindex.Type) -> bool:
    return "type-parameter-" in held.spelling or name_kind(held) == "UNEXPOSED"


def _measure(variable: Variable, held: cindex.Type) -> None:
    def measure(whole: cindex.Type) -> int | None:
        return size if (size := whole.get_size()) >= 0 else None

    variable.size = measure(held)
    if variable.shape == "pointer":
        variable.element_size = measure(held.get_pointee())
    elif variable.shape == "array":
        variable.element_size = measure(held.get_array_element_type())
    while name_kind(held) in _ARRAYS:
        variable.extents += (extent if (extent := held.get_array_size()) >= 0 else None,)
        held = held.get_array_element_type().get_canonical()


def _has_static_storage(declaration: Cursor) -> bool:
    test = cindex.conf.lib.clang_Cursor_hasVarDeclGlobalStorage  # The bindings don't wrap it.
    test.argtypes = [Cursor]
    return bool(test(declaration) == 1)
