"""One atomic construct, run once or by several threads."""

from __future__ import annotations

from collections.abc import Callable
from contextlib import suppress

from cpu_equiv.fuzz.arithmetic import INTEGERS, REALS, TYPES, CType, Number, Undefined, apply, show
from cpu_equiv.fuzz.recipes import Chooser
from cpu_equiv.fuzz.samples import Sample, block, pragma

_REPEATS = 6
_CONTEXTS = {
    "serial": "",
    "parallel": "parallel for",
    "target": "target",
    "target loop": "target teams distribute parallel for num_teams(2) num_threads(3)",
}
Results = list[tuple[str, CType, Number]]
# The directive's clauses, its statement, the value before, and what must hold afterwards.
Operation = tuple[str, str, Number, Results]


def build(choose: Chooser) -> Sample:
    context = choose.pick("context", tuple(_CONTEXTS))
    is_repeated = context in ("parallel", "target loop")
    ctype = TYPES[choose.pick("type", (*INTEGERS, *REALS, "_Bool"))]
    place = choose.pick("place", ("x", "cell[1]", "*pointer", "box.member"))
    x = f"({place})" if place.startswith("*") else place
    write = _write_compare if choose.flag("compare") else _write_update
    clauses, statement, initial, results = write(choose, ctype, x, is_repeated=is_repeated)
    order = choose.pick("memory order", ("", "seq_cst", "relaxed"))

    value, tag = ctype.spell(initial), f"box_{ctype.name.replace(' ', '_')}"
    declaration, mapped = {
        "x": (f"{ctype.name} x = {value};", "x"),
        "cell[1]": (f"{ctype.name} cell[3] = {{1, {value}, 1}};", "cell"),
        "*pointer": (f"{ctype.name} x = {value}, *pointer = &x;", "pointer[0:1]"),
        "box.member": (f"struct {tag} box = {{1, {value}}};", "box"),
    }[place]
    captures = [(name, kind) for name, kind, _ in results[1:]]
    setup = [declaration, *(f"{kind.name} {name} = 0;" for name, kind in captures)]
    if place == "cell[1]":
        results += [("cell[0]", ctype, 1), ("cell[2]", ctype, 1)]
    lines = [pragma("atomic", clauses, order), statement]
    if is_repeated:
        lines = block(f"for (int i = 0; i < {_REPEATS}; i++)", lines)
    if context != "serial":
        items = ", ".join([mapped, *(name for name, _ in captures)])
        maps = f"map(tofrom: {items})" if context.startswith("target") else ""
        lines.insert(0, pragma(_CONTEXTS[context], maps))
    printing, expected = show(results)
    struct = f"struct {tag} {{ char before; {ctype.name} member; }};"
    return Sample((*setup, *lines, printing), expected, (struct,) if "box" in place else ())


def _write_update(choose: Chooser, ctype: CType, x: str, *, is_repeated: bool) -> Operation:
    """Write an update. Threads all apply the same function, so their order doesn't matter."""
    form = choose.pick("form", ("compound", "x first", "x last", "postfix", "prefix"))
    is_step = form in ("postfix", "prefix")
    other = (
        "int" if is_step else choose.pick("operand type", ("int", "same", *INTEGERS[1:4], *REALS))
    )
    operand_type = TYPES.get(other, ctype)
    symbols = ["+", "-"] if is_step else ["+", "-", "*", "/"]
    if not (is_step or ctype.is_real or operand_type.is_real):
        symbols += ["&", "|", "^", "<<", ">>"]

    def evaluate(symbol: str, initial: Number, operand: Number) -> Number:
        value = initial
        for _ in range(_REPEATS if is_repeated else 1):
            sides = [(ctype, value), (operand_type, operand)][:: -1 if form == "x last" else 1]
            value = ctype.convert(apply(symbol, *sides))
        return value

    outcomes = {
        symbol: _try_operands(evaluate, symbol, ctype, operand_type, is_step=is_step)
        for symbol in symbols
    }
    symbol = choose.pick("operator", [symbol for symbol in symbols if outcomes[symbol]])
    initial, operand, final = outcomes[symbol][choose.size("values", range(len(outcomes[symbol])))]
    e = operand_type.spell(operand)
    expression = {
        "compound": f"{x} {symbol}= {e}",
        "x first": f"{x} = {x} {symbol} {e}",
        "x last": f"{x} = {e} {symbol} {x}",
        "postfix": f"{x}{symbol}{symbol}",
        "prefix": f"{symbol}{symbol}{x}",
    }[form]
    results: Results = [(x, ctype, final)]
    captures = {
        "value": (f"v = {expression};", initial if form == "postfix" else final),
        "before": (f"{{ v = {x}; {expression}; }}", initial),
        "after": (f"{{ {expression}; v = {x}; }}", final),
    }
    if is_repeated or not (capture := choose.pick("capture", ("", *captures))):
        return "", f"{expression};", initial, results
    statement, captured = captures[capture]
    return "capture", statement, initial, [*results, ("v", ctype, captured)]


def _try_operands(
    evaluate: Callable[[str, Number, Number], Number],
    symbol: str,
    ctype: CType,
    operand_type: CType,
    *,
    is_step: bool,
) -> list[tuple[Number, Number, Number]]:
    """The initial values and operands for which C defines the result, each with that result."""
    initials: list[Number] = [1, 0] if ctype.name == "_Bool" else [7, 100, -9, 1]
    if not ctype.is_real and ctype.name != "_Bool":
        initials.append(ctype.highest - 1)
    operands: list[Number] = (
        [1] if is_step else [1.5, -2.25] if operand_type.is_real else [2, -3, 1]
    )
    defined = []
    for initial in map(ctype.convert, initials):
        for operand in map(operand_type.convert, operands):
            with suppress(Undefined):
                defined.append((initial, operand, evaluate(symbol, initial, operand)))
    return defined


def _write_compare(choose: Chooser, ctype: CType, x: str, *, is_repeated: bool) -> Operation:
    """Write a conditional update. Repeating one changes nothing more."""
    values = (1, 0) if ctype.name == "_Bool" else (4, 9, -3)
    initial = ctype.convert(choose.size("initial", values))
    operand = ctype.convert(choose.size("operand", (*values[1:], values[0])))
    e = ctype.spell(operand)
    relation = choose.pick("relation", ("<", ">", "=="))
    desired = ctype.convert(operand == 0 if ctype.name == "_Bool" else 20)
    stored = desired if relation == "==" else operand
    is_flipped = relation != "==" and choose.flag("x on the right")
    left, right = (operand, initial) if is_flipped else (initial, operand)
    holds = {"<": left < right, ">": left > right, "==": left == right}[relation]
    test = f"{e} {relation} {x}" if is_flipped else f"{x} {relation} {e}"
    store, final = f"{{ {x} = {ctype.spell(stored)}; }}", stored if holds else initial
    update = f"if ({test}) {store}"
    captures: dict[str, tuple[str, Results]] = {
        "before": (f"{{ v = {x}; {update} }}", [("v", ctype, initial)]),
        "after": (f"{{ {update} v = {x}; }}", [("v", ctype, final)]),
    }
    if relation == "==":
        captures["on failure"] = (
            f"{update} else {{ v = {x}; }}",
            [("v", ctype, 0 if holds else final)],
        )
        captures["success"] = (f"{{ r = {test}; if (r) {store} }}", [("r", TYPES["int"], holds)])
    results: Results = [(x, ctype, final)]
    if not is_repeated and (capture := choose.pick("capture", ("", *captures))):
        return "compare capture", captures[capture][0], initial, results + captures[capture][1]
    if choose.flag("conditional expression"):
        update = f"{x} = {test} ? {ctype.spell(stored)} : {x};"
    return "compare", update, initial, results
