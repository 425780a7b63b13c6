"""Spell where the elements of a reduction's item are, how they start and how they combine."""

from __future__ import annotations

from collections.abc import Callable, Sequence

from refc.analysis.reductions import find_reduced_type, find_reduction
from refc.diagnostics import make_unsupported
from refc.frontend import types
from refc.lowering.c_text import (
    copy_bytes,
    join_lines,
    spell_call,
    write_block,
    write_call,
    write_under,
)
from refc.lowering.context import Context
from refc.lowering.frame import ANY_THREAD
from refc.lowering.host.libomp import hold_lock
from refc.lowering.host.outlines import OutlinedFrame
from refc.tree import Attribute, DeclaredReduction, Leaf, Pointer, Symbol

_IDENTITIES = {"*": "1", "&&": "1", "&": "~0"}


class Reduction:
    def __init__(self, leaf: Leaf, symbol: Symbol, attribute: Attribute):
        assert attribute.item and attribute.clause
        self.leaf, self.symbol, self.item = leaf, symbol, attribute.item
        self.modifier = attribute.clause.find_word("reduction-modifier")
        self.operator = find_reduction(leaf, symbol, attribute)
        self.type = find_reduced_type(symbol, attribute, leaf.construct)
        self.is_single = self.item.is_name and not types.is_array(symbol.type)
        if not self._is_contiguous():
            message = f"'{self.item.text}' is not an array, or a part of one that a variable names"
            raise make_unsupported("reduction item", message, leaf.construct.locate(self.item))

    def _is_contiguous(self) -> bool:
        type = self.symbol.type
        for depth, subscript in enumerate(self.item.subscripts):
            if subscript.stride or (depth and not types.is_array(type)):
                return False
            type = types.dereference(type)
        return self.item.designator.kind == "name"

    @property
    def reads_original(self) -> bool:
        return isinstance(self.operator, DeclaredReduction) and self.operator.reads_original

    def spell_base(self, context: Context) -> str:
        """Spell the address from which the variable's subscripts count."""
        variable = context.access(self.symbol)
        return variable if self.item.subscripts else f"&{variable}"

    def spell_extent(self, context: Context) -> tuple[str, str]:
        """Spell the addresses of its first element, and of the one after its last."""
        first = last = context.access(self.symbol)
        for subscript in self.item.subscripts:
            lower = context.spell_expression(self.leaf, subscript.lower) if subscript.lower else "0"
            if subscript.length:
                upper = (
                    f"(long){lower} + {context.spell_expression(self.leaf, subscript.length)} - 1"
                )
            else:
                upper = f"sizeof {first} / sizeof {first}[0] - 1" if subscript.is_section else lower
            first, last = f"{first}[{lower}]", f"{last}[{upper}]"
        pointer = context.declare(Pointer(self.type))
        return f"({pointer})&{first}", f"({pointer})(&{last} + 1)"

    def initialise(self, context: Context, original: str, copy: str) -> str:
        operator = self.operator
        if isinstance(operator, str):
            return f"{copy} = {self._spell_identity(operator, context)};"
        names = operator.variables
        inner = context.bind({names["omp_priv"]: copy, names["omp_orig"]: original})
        if operator.initial_call:
            return f"{inner.spell(operator.initial_call)};"
        if not operator.initial_value:
            return write_call("__builtin_memset", f"(void *)&{copy}", 0, f"sizeof {copy}")
        value = context.make_name("initial")
        declaration = (
            f"{context.declare(self.type, value)} = {inner.spell(operator.initial_value)};"
        )
        return write_block(declaration, copy_bytes(copy, value))

    def _spell_identity(self, operator: str, context: Context) -> str:
        if operator not in ("min", "max"):
            return _IDENTITIES.get(operator, "0")
        if not types.is_integer(self.type):
            return "__builtin_inf()" if operator == "min" else "-__builtin_inf()"
        return spell_call(
            "REX_LARGEST" if operator == "min" else "REX_LEAST", context.declare(self.type)
        )

    def combine(self, context: Context, original: str, copy: str) -> str:
        operator = self.operator
        if isinstance(operator, DeclaredReduction):
            names = operator.variables
            inner = context.bind({names["omp_out"]: original, names["omp_in"]: copy})
            return join_lines(f"{inner.spell(step)};" for step in operator.combiner)
        if operator in ("min", "max"):
            return (
                f"if ({copy} {'<' if operator == 'min' else '>'} {original}) {original} = {copy};"
            )
        return f"{original} = {original} {'+' if operator == '-' else operator} {copy};"


Step = Callable[[Context, str, str], str]


class ReductionCopy:
    """An item's original and its private copy. For an array, both are pointers to elements."""

    def __init__(self, reduction: Reduction, original: str, copy: str, count: str | None = None):
        self.reduction, self._original, self._copy, self._count = reduction, original, copy, count

    def apply(self, context: Context, step: Step) -> str:
        if self._count is None:
            return step(context, self._original, self._copy)
        index = context.make_name("element")
        body = step(context, f"{self._original}[{index}]", f"{self._copy}[{index}]")
        return write_under(f"for (long {index} = 0; {index} < {self._count}; {index}++)", body)

    def initialise(self, context: Context) -> str:
        return self.apply(context, self.reduction.initialise)

    def combine(self, context: Context) -> str:
        return self.apply(context, self.reduction.combine)

    def load(self, context: Context) -> str:
        return self.apply(context, lambda _, original, copy: copy_bytes(copy, original))


def register_task_reductions(
    reductions: Sequence[Reduction], context: Context, also_named_in: Context | None = None
) -> str:
    """Let the tasks of the current taskgroup add to these items, as `context` names them."""
    if not reductions:
        return ""
    declarations: list[str] = []
    inputs: list[str] = []
    for reduction in reductions:
        first, end = reduction.spell_extent(context)
        steps = (
            _outline_step(reduction, context, s) for s in (reduction.initialise, reduction.combine)
        )
        fields = (f"(char *){first}", f"{end} - {first}", f"sizeof *{first}", *steps)
        name = context.make_name("reduction")
        declarations.append(f"struct rex_reduction {name} = {{{', '.join(fields)}}};")
        keys = [first, *([reduction.spell_extent(also_named_in)[0]] if also_named_in else [])]
        inputs += (
            spell_call("rex_describe_reduction", f"(void *){key}", f"&{name}") for key in keys
        )
    table = context.make_name("reductions")
    return join_lines(
        declarations,
        f"struct rex_reduction_input {table}[] = {{{', '.join(inputs)}}};",
        write_call("__kmpc_taskred_init", context.frame.thread, len(inputs), table),
    )


def _outline_step(reduction: Reduction, context: Context, step: Step) -> str:
    frame = OutlinedFrame(reduction.leaf, context, ANY_THREAD)
    pointer = frame.context.declare(Pointer(reduction.type))
    text = step(frame.context, f"(*({pointer})__elements[0])", f"(*({pointer})__elements[1])")
    if reduction.modifier == "task" and step == reduction.combine:  # Each thread has a taskgroup.
        text = hold_lock(frame.context, "reduction", text)
    if frame.slots:
        message = "this reduction's type or combiner depends on a variable of its function"
        raise make_unsupported("local type", message, reduction.leaf.token)
    frame.define(f"static void {frame.name}(void **__elements)", text)
    return frame.name


def rebind_to_copy(
    reduction: Reduction, context: Context, start: str, copy: str
) -> tuple[str, str]:
    """Declare what stands for a variable whose storage at `start` has moved, and spell its use."""
    symbol, name = reduction.symbol, context.make_name(reduction.symbol.name)
    is_pointer = bool(reduction.item.subscripts) and types.is_pointer(symbol.type)
    value = spell_call("rex_rebase", reduction.spell_base(context), start, copy)
    declaration = f"{context.declare_like(symbol, name, pointer=not is_pointer)} = {value};"
    return declaration, name if is_pointer else f"(*{name})"


def join_task_reductions(reductions: Sequence[Reduction], context: Context) -> tuple[str, Context]:
    """Rebind each item to the copy that libomp keeps for this thread."""
    declarations, names = [], {}
    for reduction in reductions:
        if reduction.symbol in names:
            message = f"tasks can't reduce two parts of '{reduction.symbol.name}'"
            raise make_unsupported("reduction item", message, reduction.leaf.token)
        first = f"(void *){reduction.spell_extent(context)[0]}"
        copy = spell_call("rex_find_reduction_copy", context.frame.thread, first)
        declaration, names[reduction.symbol] = rebind_to_copy(reduction, context, first, copy)
        declarations.append(declaration)
    return join_lines(declarations), context.bind(names)


def list_reductions(leaf: Leaf, *kinds: str) -> list[Reduction]:
    return [Reduction(leaf, *found) for kind in kinds for found in leaf.list_attributes(kind)]
