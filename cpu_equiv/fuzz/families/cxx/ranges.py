"""A loop over a range, or with an iterator of class type as its counter."""

from __future__ import annotations

from cpu_equiv.fuzz.arithmetic import TYPES, CType, Number, show
from cpu_equiv.fuzz.families.directives import LoopDirective
from cpu_equiv.fuzz.recipes import Chooser
from cpu_equiv.fuzz.samples import Sample, block

_CURSOR = """struct Cursor {
  int *cell;
  int &operator*() const { return *cell; }
  Cursor &operator+=(long step) { return cell += step, *this; }
  Cursor &operator-=(long step) { return *this += -step; }
  Cursor &operator++() { return *this += 1; }
  Cursor &operator--() { return *this += -1; }
  Cursor operator+(long step) const { return {cell + step}; }
  Cursor operator-(long step) const { return {cell - step}; }
  long operator-(const Cursor &other) const { return cell - other.cell; }
  bool operator<(const Cursor &other) const { return cell < other.cell; }
  bool operator>(const Cursor &other) const { return cell > other.cell; }
  bool operator!=(const Cursor &other) const { return cell != other.cell; }
};"""
_SPAN = """struct Span {
  Cursor first, last;
  Cursor begin() { return first; }
  Cursor end() { return last; }
};"""
_LENGTH = 16
_FIRST = 4  # Leaves room for a step past either end.


def build(choose: Chooser) -> Sample:
    directive = LoopDirective(choose, on_host=True)
    count = choose.size("trips", (3, 0, 1, 8))
    cells = list(range(_FIRST, _FIRST + count))
    setup = [f"int a[{_LENGTH}], sum = 0;", f"for (int i = 0; i < {_LENGTH}; i++) a[i] = i;"]
    results: list[tuple[str, CType, Number]] = []
    declarations, element = [_CURSOR], "cell"
    variable = choose.pick("variable", ("int cell", "int &cell", "const auto &cell"))
    # The only iterators that `simd` takes are pointers.
    match choose.pick("over", ("array", "span", "iterator")[: 1 if directive.has("simd") else 3]):
        case "array":
            header, cells, declarations = f"for ({variable} : a)", list(range(_LENGTH)), []
        case "span":
            setup.append(f"Span span{{{{a + {_FIRST}}}, {{a + {_FIRST + count}}}}};")
            header, declarations = f"for ({variable} : span)", [_CURSOR, _SPAN]
        case _:
            step = choose.size("step", (1, 3)) * (-1 if choose.flag("down") else 1)
            start, stop = (_FIRST, _FIRST + count) if step > 0 else (_FIRST + count, _FIRST)
            cells, element = list(range(start, stop, step)), "*it"
            is_last = bool(cells) and choose.flag("lastprivate")
            outlives = is_last or choose.flag("declared outside")
            setup.append(f"Cursor first{{a + {start}}}, last{{a + {stop}}}, it;")
            header = _write_header(choose, step, "it" if outlives else "Cursor it")
            if is_last:
                directive.clauses.append("lastprivate(it)")
                results.append(("int(it.cell - a)", TYPES["int"], cells[-1] + step))

    loop, weights = [header, f"  sum += {element};"], 1
    if position := choose.pick("collapsed", ("", "as the outer", "as the inner")):
        plain, weights = "for (int j = 1; j < 4; j++)", 6
        outer, inner = (header, plain) if position == "as the outer" else (plain, header)
        loop = [outer, *block(inner, [f"sum += j * {element};"])]
        directive.clauses.append("collapse(2)")
    directive.choose_schedule()
    directive.reduce("+", "sum")
    statement, expected = show([("sum", TYPES["int"], weights * sum(cells)), *results])
    body = (*setup, *directive.write(loop), statement)
    return Sample(body, expected, tuple(declarations), "5.0", "c++")


def _write_header(choose: Chooser, step: int, counter: str) -> str:
    sign = "+" if step > 0 else "-"
    if abs(step) > 1:
        test, increment = "<" if step > 0 else ">", f"it {sign}= {abs(step)}"
    else:
        test = "!=" if choose.flag("unequal") else "<" if step > 0 else ">"
        increment = f"{sign}{sign}it"
    return f"for ({counter} = first; it {test} last; {increment})"
