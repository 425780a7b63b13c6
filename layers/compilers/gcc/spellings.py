"""Turn the leaves that GCC dumped back into one directive in OpenMP's spelling.

The dump shows trees, not text: expressions are folded, and sections have become byte offsets. What
it can't show is written as `HIDDEN`. The source directive only decides what can be shown, and which
clauses are GCC's own additions. No word of it is copied.
"""

from __future__ import annotations

import functools
import re
from collections.abc import Sequence

from layers.compilers.gcc.dump import PLACE
from layers.compilers.harness.shapes import Tokens
from layers.evidence.tree import HIDDEN
from layers.openmp.brackets import PARENTHESES, split_outside
from layers.openmp.directives import Clause, Directive, read_directive, split_tokens, tokenise
from layers.openmp.entries import Trait
from layers.openmp.specification import MAP_TYPES, list_clauses, list_clauses_taking

# GCC checks these, but its dump has no trace of them.
HIDDEN_CLAUSES = frozenset(
    {"atomic/update", "atomic/write", "atomic/compare", "atomic/hint", "atomic/acq_rel"}
    | {"flush/seq_cst", "cancel/if", "uses_allocators"}
)

POINTER_CLAUSES = {"use_device_addr": "use_device_ptr", "has_device_addr": "is_device_ptr"}

_DIRECTIONS = frozenset(MAP_TYPES)
_ADDED_CLAUSES = list_clauses(Trait.MEMORY_ORDER)  # It prints the default one too.
# It adds these for loop variables and pointers, and as it splits a compound directive.
_ADDED_ITEMS = frozenset("map shared private firstprivate lastprivate linear reduction".split())
_END_CLAUSES = list_clauses(Trait.ON_END)
FORTRAN_OPERATORS = {
    "&&": ".and.",
    "||": ".or.",
    "==": ".eqv.",
    "!=": ".neqv.",
    "&": "iand",
    "|": "ior",
    "^": "ieor",
}
_FORTRAN_TYPE = re.compile(r"\w+\(kind=\d+\)")
_FORTRAN_BOUNDS = re.compile(r"\[\d:[^\[\]]*\]")
_EXPRESSIONS = list_clauses_taking("condition", "integer", "constant") - {"sizes"}
_KEYWORDS = list_clauses_taking("keyword") - {"schedule", "dist_schedule"} | {"message"}
_BASE_CLASS = re.compile(r"(?:(?<=->)|(?<=\w\.))(?:D\.\d+\.)+")  # The way to an inherited member.
_NOISE = re.compile(r"\[implicit\]|\{ref-all\}")
_REMARK = re.compile(r" \[(?:len|bias|pointer)\b.*(?=\)$)")
_RELEASE = re.compile(r"map\(release:([\w.>-]+) \[len: \d+\]\)")
_ATTACHMENT = re.compile(r" \[pointer (?:assign|set)")
_TEMPORARY = re.compile(r"\bD\.\d+")
_CAST = re.compile(
    r"(?<!\w)\((?:(?:[\w:<>,. ]|\[\w*\])+ \(?[*&](?:[*& ]|const|volatile|restrict)*"
    r"(?:\)(?:\[[^\]]*\])*)?|sizetype|(?:\w+ )*(?:int|char|bool))\)"
)
_WRAPPER = re.compile(
    r"MEM <.*?> (?=\[)|\bMEM\b|TARGET_EXPR <layers_temporary, |\b[A-Z_]+_EXPR ?(?:<[^<>]*>(?=\())?"
)


def split_dumped(text: str) -> list[str]:
    """Cut a dumped leaf into the words of its name and its clauses, without places."""
    pieces = re.findall(r'"(?:\\.|[^"\\])*"|[() ]|[^() "]+', PLACE.sub("", text))
    return ["".join(word) for word in split_outside(pieces, " ", PARENTHESES)]


@functools.lru_cache(maxsize=1024)
def read_leaf(text: str) -> Directive:
    """Read a dumped leaf, without the sizes and places that GCC adds to its clauses."""
    words = (word for word in split_dumped(text) if not _is_bookkeeping(word, text))
    text = " ".join(_REMARK.sub("", word) for word in words).replace("__result_", "")
    text = _BASE_CLASS.sub("", text)
    text = re.sub(r"(?<=[A-Za-z_])\.\d+(?:_\d+)?", "", _TEMPORARY.sub("layers_temporary", text))
    text = _FORTRAN_BOUNDS.sub("", _FORTRAN_TYPE.sub("int", _NOISE.sub("", text)))
    return read_directive(_CAST.sub(" ", _WRAPPER.sub(" ", text)))


def _is_bookkeeping(clause: str, leaf: str) -> bool:
    """Whether a map only ties a pointer or a descriptor to the data that another one maps."""
    released = _RELEASE.match(clause)
    return bool(_ATTACHMENT.search(clause) or (released and f" {released[1]}.data " in leaf))


def respell(leaves: Sequence[str], source: Directive) -> str:
    parts = [read_leaf(text) for text in leaves]
    name = " ".join("do" if source.fortran and p.name == "for" else p.name for p in parts)
    if parts[0].argument:
        name += f"({''.join(parts[0].argument)})"
    elif name == "flush" and source.argument:
        name += f"({HIDDEN})"
    # GCC keeps a directive's clauses in reverse, and copies a clause to each leaf that takes it.
    clauses = (
        _respell_clause(clause, source)
        for index, part in enumerate(parts)
        for clause in reversed(part.clauses)
        # The barrier at the end of `parallel` serves its loop too.
        if not (clause.name == "nowait" and index and parts[index - 1].name == "parallel")
    )
    return " ".join((source.sentinel, name, *dict.fromkeys(filter(None, clauses))))


def split_end(text: str, opening: Directive) -> tuple[str, str]:
    """Part a respelled Fortran construct into its first directive and its `end` directive."""
    whole = read_directive(text)
    name = whole.name + (f"({''.join(whole.argument)})" if whole.argument else "")
    first, last = [f"!$omp {name}"], [f"!$omp end {name}"]
    for clause in whole.clauses:
        is_last = clause.name in _END_CLAUSES and not opening.find(clause.name)
        (last if is_last else first).append(clause.text)
    return " ".join(first), " ".join(last)


def name_item(tokens: Tokens) -> str:
    """The variable in a dumped list item, with its members, and `HIDDEN` for any subscripts."""
    if "this" in tokens and "->" in tokens[tokens.index("this") :]:
        tokens = ("*", *tokens[tokens.index("->", tokens.index("this")) + 1 :])
    start = next((index for index, token in enumerate(tokens) if token.isidentifier()), None)
    if start is None or tokens[start] == "layers_temporary":
        return HIDDEN
    name, end = tokens[start], start + 1
    while tokens[end : end + 1] and tokens[end] in (".", "->") and tokens[end + 1 :]:
        name, end = name + tokens[end] + tokens[end + 1], end + 2
    return name if start == 0 and end == len(tokens) else name + HIDDEN


def _restore_pointer_clause(clause: Clause, source: Directive) -> str:
    """Name the clause as written. OpenMP makes an address clause of it, but for a C pointer."""
    other = POINTER_CLAUSES.get(clause.name)
    if not (other and source.fortran):
        return clause.name
    base = tokenise(name_item(clause.tokens or ()))[0]
    return other if any(base in (c.tokens or ()) for c in source.find_all(other)) else clause.name


def _respell_clause(clause: Clause, source: Directive) -> str | None:
    name = _restore_pointer_clause(clause, source)
    written = source.find_all(name)
    if not name.isidentifier() or name.startswith("_"):
        return None
    if not written and name in _ADDED_CLAUSES | _ADDED_ITEMS:
        return None
    if clause.tokens is None:
        return name
    if name in _KEYWORDS:
        return f"{name}({clause.argument})"
    parts = split_tokens(clause.tokens, ":")
    if name in _EXPRESSIONS:
        argument = _respell_value(name, parts, written)
    elif name in ("schedule", "dist_schedule"):
        kind, *chunk = split_tokens(parts[-1], ",")
        words = [*("".join(part) + ":" for part in parts[:-1]), "".join(kind)]
        argument = "".join(words) + "".join(f", {_show(c, written)}" for c in chunk[:1])
    elif name in ("linear", "aligned"):
        argument = name_item(parts[0])
        if name == "linear" and not any(tokenise(argument)[0] in (c.tokens or ()) for c in written):
            return None
        argument = argument.removesuffix(HIDDEN) if source.fortran else argument
        if any(
            ":" in (other.tokens or ()) and argument in (other.tokens or ()) for other in written
        ):
            argument += "".join(f": {_show(part, written)}" for part in parts[1:])
    elif clause.tokens[0] in ("sink", "source") and name in ("depend", "doacross"):
        argument = clause.argument
    else:
        argument = _respell_list(name, parts, source) or ""
    return f"{name}({argument})" if argument else None


def _respell_value(name: str, parts: list[tuple[str, ...]], written: list[Clause]) -> str:
    value = parts[-1]
    if name in list_clauses_taking("condition"):
        value = value[:-2] if value[-2:] == ("!=", "0") else value
        if value and value[0].isdecimal():  # Any constant has become 0 or 1.
            written = [c for c in written if (c.tokens or ())[-1:] in (("0",), ("1",))]
    if name == "num_teams" and parts[1:]:
        bounds = [Clause(name, split_tokens(c.tokens or (), ":")[0]) for c in written]
        return f"{_show(parts[0], bounds)}: {_show(value, written)}"
    if name == "device" and any((c.tokens or ())[:2] == ("device_num", ":") for c in written):
        return f"{HIDDEN}: {_show(value, written)}"
    return "".join(f"{' '.join(part)}: " for part in parts[:-1]) + _show(value, written)


def _show(expression: Tokens, written: Sequence[Clause]) -> str:
    """Show an expression only if folding can't have changed it: a lone name or decimal number."""
    words = [token for token in expression if token not in ("(", ")", "<", ">", "*")]
    for clause in written:
        original = split_tokens(split_tokens(clause.tokens or (), ":")[-1], ",")[-1]
        if len(original) != 1 or len(words) != 1 or words[0] == "layers_temporary":
            return HIDDEN
        if original[0].isidentifier() != words[0].isidentifier():  # An enumerator, say.
            return HIDDEN
        if not re.fullmatch(r"[^\W\d]\w*|0|[1-9]\d{0,8}", original[0]):
            return HIDDEN
    return words[0] if written else HIDDEN


def _respell_list(name: str, parts: list[tuple[str, ...]], source: Directive) -> str | None:
    item, written = parts[-1], source.find_all(name)
    modifiers = [piece for part in parts[:-1] for piece in split_tokens(part, ",")]
    if name.endswith("reduction") and len(parts) == 1:  # A user's identifier is not printed.
        *modifiers, item = split_tokens(item, ",")
        modifiers.append((HIDDEN,))
    if name == "map" and _DIRECTIONS.isdisjoint(modifiers[-1] if modifiers else ()):
        return None  # It attaches a pointer.
    shown = name_item(item)
    base = tokenise(shown)[0]
    mentions = [clause.tokens or () for clause in written if base in (clause.tokens or ())]
    if base == "this" and not any(_is_derived(base, tokens) for tokens in mentions):
        mentions = []  # GCC maps the object of a method by itself.
    if base == "__result" and written:  # A function's result, if it is an array or a string.
        shown = HIDDEN
    elif source.fortran and not mentions and any("/" in (c.tokens or ()) for c in written):
        shown = f"/{HIDDEN}/"  # A common block has become its variables.
    elif name in _ADDED_ITEMS and not mentions:
        # A data member of `*this` is listed as a temporary.
        is_member = item == ("layers_temporary",) and name != "map" and not source.fortran
        if not is_member:
            return None
    elif any(_is_derived(base, tokens) for tokens in mentions):
        shown = shown.removesuffix(HIDDEN) + HIDDEN
    if any(_has_prefix(base, tokens) for tokens in mentions):
        shown = HIDDEN + shown
    words = [f"{m[0]}({HIDDEN})" if m[1:2] == ("(",) else "".join(m) for m in modifiers]
    if source.fortran:
        shown = re.sub(r"(?:\.|->)(?:data|_data)\b.*", HIDDEN, shown)  # An array's descriptor.
        shown = re.sub(r"\.|->", "%", shown)
        words = [FORTRAN_OPERATORS.get(word, word) for word in words]
    identifiers = {token for tokens in mentions for token in split_tokens(tokens, ":")[0]}
    if name.endswith("reduction") and identifiers & {"operator", ":"}:
        words[-1:] = [HIDDEN]  # It is written as `N::operator+` or `N::min`.
    if name == "map" and any("close" in tokens[: tokens.index(base)] for tokens in mentions):
        words.insert(0, HIDDEN)
    return f"{', '.join(words)}: {shown}" if words else shown


def _has_prefix(base: str, tokens: Tokens) -> bool:
    """Whether the source puts a namespace, `this` or `*` before it, which the dump may not."""
    items = split_tokens(split_tokens(tokens, ":")[-1], ",")
    return any(base in item for item in items) and not any(item[:1] == (base,) for item in items)


def _is_derived(base: str, tokens: Tokens) -> bool:
    """Whether the source subscripts this variable, in which case the dump may not."""
    index = tokens.index(base)
    return tokens[index + 1 : index + 2] in (("[",), ("(",))
