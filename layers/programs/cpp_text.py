"""Parse preprocessed C++ with libclang, with OpenMP off and a marker for each directive.

An executable directive becomes `if (true) { PROBES } else`, so the grammar itself finds its
statement. A declarative one becomes its probes alone. A probe is an alias for `decltype(name)`,
through which the front end looks up a name of a clause at the directive's own place.
"""

from __future__ import annotations

import bisect
import functools
import re
from collections.abc import Iterator

from clang import cindex
from clang.cindex import Cursor

from layers.openmp.associations import find_association
from layers.openmp.directives import Clause, Directive
from layers.openmp.lists import read_list
from layers.openmp.specification import LIST_CLAUSES
from layers.programs.source import Segment, Source

_FILE = "program.cpp"
_PROBE = "__layers_probe_"
# GCC's preprocessor leaves words that only GCC knows.
_PRELUDE = """\
#define __malloc__(...) __malloc__
#define __builtin_va_arg_pack() 0
#define __builtin_va_arg_pack_len() 0
template <template <__layers_size...> class List> struct __layers_indices {
  template <class, __layers_size... I> struct of { typedef List<I...> type; };
};""".replace("__layers_size", "__typeof__(sizeof 0)")
_GCC_FLOATS = {
    "_Float32": "float",
    "_Float64": "double",
    "_Float32x": "double",
    "_Float64x": "long double",
    "_Float128": "__float128",
}
_INTEGER_PACKS = (
    (r"(\w+)<(\w+), __integer_pack\((.*?)\)\.\.\.>", r"__make_integer_seq<\1, \2, \3>"),
    (
        r"(\w+)<__integer_pack\((.*?)\)\.\.\.>",
        r"typename __make_integer_seq<__layers_indices<\1>::of, __typeof__(sizeof 0), \2>::type",
    ),
)
_VARIANT_BLOCK = re.compile(r"#\s*pragma omp begin declare variant.*?omp end declare variant", re.S)
_UNTYPED_MAIN = re.compile(r"^main ?\((?=(?:void|int .*)?\)\s*\{?$)")  # GCC takes it.
_STANDARD = re.compile(r"-std=(?:c|gnu)\+\+(\w+)")
# A probe of one of these could break more than its own declaration.
_KEYWORDS = frozenset(
    "static auto default delete private for do if sizeof alignof new operator const struct class "
    "union enum typename template decltype static_cast const_cast reinterpret_cast".split()
)


class ParsedText:
    """A program's translation unit, and the way from its rows back to the source."""

    def __init__(self, source: Source):
        self._source = source
        self._rows: list[str] = _write_prelude(source).split("\n")
        self._places: dict[int, tuple[str, int]] = {}
        self.directive_rows: list[int] = []  # One for each of `Source.directives`.
        self.probed: dict[str, str] = {}  # What each probe looks up, by its alias.
        self._last_character = ";"
        for segment in source.segments:
            self._add(segment)
        self._bytes = "\n".join(self._rows).encode(errors="replace")
        try:
            self.unit = _parse(self._bytes, source.flags)
        except cindex.TranslationUnitLoadError:  # It crashed, so no directive will be found.
            self.unit = _parse(b"#error", ())
        errors = (d for d in self.unit.diagnostics if d.severity >= cindex.Diagnostic.Error)
        # A probe may fail, since a clause holds keywords and functions too.
        self._error_rows = sorted(
            {error.location.line for error in errors} - {*self.directive_rows}
        )

    @property
    def has_errors(self) -> bool:
        return bool(self._error_rows)

    def is_users(self, cursor: Cursor) -> bool:
        return cursor.location.line in self._places

    def find_line(self, row: int) -> int:
        return self._places.get(row, ("", 0))[1]

    def holds_directive(self, cursor: Cursor) -> bool:
        return _has_row_in(self.directive_rows, cursor)

    def holds_error(self, cursor: Cursor) -> bool:
        return _has_row_in(self._error_rows, cursor)

    def read(self, cursor: Cursor) -> str:
        extent = cursor.extent
        return self._bytes[extent.start.offset : extent.end.offset].decode(errors="replace")

    def read_between(self, first: Cursor, second: Cursor) -> str:
        text = self._bytes[first.extent.end.offset : second.extent.start.offset]
        return text.decode(errors="replace").strip()

    def _add(self, segment: Segment) -> None:
        if segment.system:
            self._rows += ['# 1 "system" 3', *_mend_header(segment.text).split("\n"), '# 1 "user"']
            self._last_character = ";"
            return
        directives = self._source.directives
        for number, line in enumerate(segment.text.split("\n"), segment.line):
            text, index = line.strip(), len(self.directive_rows)
            is_untyped = self._last_character in ";}" and _UNTYPED_MAIN.match(text)
            if index < len(directives) and text == directives[index].text:
                self.directive_rows.append(len(self._rows) + 1)
                text = self._write_marker(directives[index].directive)
            elif text.startswith("#") and "pack" not in text:
                text = ""
            elif text and not text.startswith("#"):
                self._last_character = text[-1]
            self._rows.append(f"int {text}" if is_untyped else text)
            self._places[len(self._rows)] = segment.file, number

    def _write_marker(self, directive: Directive) -> str:
        if directive.leaves == ("declare variant",) and directive.boundary:
            # Such a block defines functions again, and so needs a scope of its own.
            opening = f"namespace __layers_variant_{len(self._rows)} {{"
            return opening if directive.boundary == "begin" else "}"
        probes = " ".join(map(self._write_probe, dict.fromkeys(_list_names(directive))))
        association = find_association(directive)
        if association == "declarative":  # An attribute may stand inside a declaration.
            is_between = self._last_character in ";{}:"
            return f"{self._write_probe('0')} {probes}" if is_between else ""
        return f"if (true) {{ {probes} }} else{';' if association == 'standalone' else ''}"

    def _write_probe(self, name: str) -> str:
        alias = f"{_PROBE}{len(self.probed)}"
        self.probed[alias] = name
        return f"typedef __typeof__({name}) *{alias};"


def name_kind(item: Cursor | cindex.Type) -> str:
    """The kind of a cursor or a type. The bindings lack some kinds that their library has."""
    try:
        return str(item.kind.name)
    except ValueError:
        return "UNEXPOSED_EXPR"


def walk(root: Cursor) -> Iterator[Cursor]:
    """A cursor and all below it, in order. The bindings' own walk recurses."""
    waiting = [root]
    while waiting:
        yield (cursor := waiting.pop())
        waiting += reversed(list(cursor.get_children()))


def _has_row_in(rows: list[int], cursor: Cursor) -> bool:
    extent = cursor.extent
    index = bisect.bisect_left(rows, extent.start.line)
    return index < len(rows) and rows[index] <= extent.end.line


def _list_names(directive: Directive) -> Iterator[str]:
    """The variables of its lists, and every other word that may be one."""
    if directive.name.startswith(("declare", "begin")) and directive.name != "declare target":
        return
    for clause in (Clause("enter", directive.argument), *directive.clauses):
        if clause.name in LIST_CLAUSES:
            yield from filter(None, (item.key for item in read_list(clause)))
        tokens = clause.tokens or ()
        for before, token in zip(("", *tokens), tokens, strict=False):
            if token.isidentifier() and before not in (".", "->") and token not in _KEYWORDS:
                yield token


def _write_prelude(source: Source) -> str:
    """Define what only GCC knows. Since GCC 13, that includes the `_FloatN` types."""
    headers = [segment.text for segment in source.segments if segment.system]
    missing = (
        f"#define {name} {stand_in}"
        for name, stand_in in _GCC_FLOATS.items()
        if not any(f" {name};" in text for text in headers)
    )
    return "\n".join([_PRELUDE, *missing])


def _mend_header(text: str) -> str:
    for form, stand_in in _INTEGER_PACKS if "__integer_pack" in text else ():
        text = re.sub(form, stand_in, text)
    return _VARIANT_BLOCK.sub("", text) if "declare variant" in text else text


def _parse(text: bytes, flags: tuple[str, ...]) -> cindex.TranslationUnit:
    standard = ["17", *(found[1] for flag in flags if (found := _STANDARD.fullmatch(flag)))][-1]
    options = [
        *("-x", "c++", f"-std=gnu++{standard}", "-undef", "-nostdinc", "-fsized-deallocation"),
        *("-Wno-everything", "-ferror-limit=0", "-fno-spell-checking", "-fno-access-control"),
    ]
    return _load_index().parse(_FILE, options, [(_FILE, text)])


@functools.cache
def _load_index() -> cindex.Index:
    return cindex.Index.create()
