"""Turn `depend` clauses into libomp's tables, and lower the `depobj` directive."""

from __future__ import annotations

from dataclasses import dataclass

from refc.analysis.operands import bind_iterators, has_section
from refc.diagnostics import make_unsupported
from refc.directives import Clause, Declaration, Expression
from refc.lowering.c_text import join_lines, write_block, write_call, write_under
from refc.lowering.context import Context
from refc.lowering.host.libomp import tell
from refc.tree import Leaf, Scope

_KINDS = {"in": 1, "out": 3, "inout": 3, "mutexinoutset": 4, "inoutset": 8}
_ALL_MEMORY = 0x80
_RECORD = "struct rex_dependence"


@dataclass(frozen=True)
class Dependences:
    setup: str
    arguments: tuple[object, ...]  # As libomp takes them, with an empty second table.

    def wait(self, context: Context) -> str:
        return tell(context, "omp_wait_deps", *self.arguments)


def read_dependences(leaf: Leaf, context: Context) -> Dependences | None:
    """Build the table of a leaf's dependences.

    Iterators make its length unknown, so the clauses run twice: to count, and then to fill.
    """
    clauses = leaf.find_all("depend")
    if not clauses:
        return None
    table, count = context.make_name("dependences"), context.make_name("count")
    counting, filling = [], []
    for clause in clauses:
        scope, iterators = bind_iterators(leaf.construct, clause)
        names = {scope.symbols[each.name]: context.make_name(each.name) for each in iterators}
        inner = context.bind(names)
        entries = (_describe(leaf, clause, item.expression, scope, inner) for item in clause.items)
        fill = join_lines(f"{table}[{count}++] = {entry};" for entry in entries)
        add = f"{count} += {len(clause.items)};"
        for iterator in reversed(iterators):
            header = _iterate(leaf, iterator, scope, inner)
            add, fill = write_under(header, add), write_under(header, fill)
        counting.append(add)
        filling.append(fill)
    declaration = f"{_RECORD} {table}[{count} + 1];"
    setup = join_lines(f"int32_t {count} = 0;", counting, declaration, f"{count} = 0;", filling)
    return Dependences(setup, (count, table, 0, 0))


def wait_for_dependences(leaf: Leaf, context: Context) -> str:
    dependences = read_dependences(leaf, context)
    return write_block(dependences.setup, dependences.wait(context)) if dependences else ""


def _iterate(leaf: Leaf, iterator: Declaration, scope: Scope, context: Context) -> str:
    symbol = scope.symbols[iterator.name]
    begin, end, *steps = (
        context.spell_operand(leaf.construct.bind(e, scope)) for e in iterator.range
    )
    name, step = context.access(symbol), steps[0] if steps else "1"
    test = f"{step} > 0 ? {name} < {end} : {name} > {end}" if steps else f"{name} < {end}"
    return f"for ({context.declare(symbol.type, name)} = {begin}; {test}; {name} += {step})"


def _describe(leaf: Leaf, clause: Clause, item: Expression, scope: Scope, context: Context) -> str:
    if item.operator == "omp_all_memory":
        return f"({_RECORD}){{0, 0, {_ALL_MEMORY}}}"
    first = _spell_first(leaf, item, scope, context)
    kind = clause.find_word("dependence-type")
    assert kind
    if kind == "depobj":
        return f"**({_RECORD} **)&{first}"
    # libomp matches dependences by their first address, and no two may overlap in part.
    return f"({_RECORD}){{(void *)&{first}, 1, {_KINDS[kind]}}}"


def _spell_first(leaf: Leaf, item: Expression, scope: Scope, context: Context) -> str:
    """Spell the lvalue with which a list item starts."""
    if not has_section(item):
        return context.spell_operand(leaf.construct.bind(item, scope))
    if item.kind == "shaping":
        return f"(*{_spell_first(leaf, item.operands[-1], scope, context)})"
    if item.kind == "subscript" and any(part.kind == "shaping" for part in item.walk()):
        raise make_unsupported(
            "array shaping", "a part of a shaped array", leaf.construct.locate(item)
        )
    whole = _spell_first(leaf, item.operands[0], scope, context)
    if item.kind == "member":
        return f"{whole}{item.operator}{item.operands[1].operator}"
    if item.kind != "subscript":
        return f"({item.operator}{whole})"
    index = item.operands[1]
    index = index.operands[0] if index.kind == "section" else index
    return f"{whole}[{0 if index.kind == 'omitted' else _spell_first(leaf, index, scope, context)}]"


def lower_depobj(leaf: Leaf, context: Context) -> str:
    """Lower `depobj`. Its object points to one dependence on the heap."""
    construct = leaf.construct
    clause, argument = leaf.clauses[0], construct.directive.argument
    if clause.find_modifier("iterator") or not argument or clause.name == "init":
        raise make_unsupported("openmp 6.0", "this form of 'depobj'", leaf.token)
    pointer = f"(*({_RECORD} **)&{context.spell_expression(leaf, argument.items[0].expression)})"
    if clause.name == "destroy":
        return write_call("__builtin_free", pointer)
    if clause.name == "update":
        return f"{pointer}->kind = {_KINDS[clause.keyword or clause.modifiers[0].name]};"
    entry = _describe(leaf, clause, clause.items[0].expression, construct.scope, context)
    return write_block(
        f"{pointer} = __builtin_malloc(sizeof({_RECORD}));", f"*{pointer} = {entry};"
    )
