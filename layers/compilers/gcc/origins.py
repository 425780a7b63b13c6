"""Find which directive of the source each dumped leaf comes from.

The `original` dumps of C and C++ have no lines, so leaves are matched to directives by their names
and order. Fortran's has lines.
"""

from __future__ import annotations

import difflib
import os
import re
from collections import defaultdict
from collections.abc import Container, Sequence

from msgspec import Struct

from layers.compilers.gcc.dump import DumpedLeaf
from layers.compilers.gcc.spellings import read_leaf
from layers.openmp.associations import list_variants
from layers.openmp.directives import Directive, tokenise
from layers.openmp.specification import list_associated
from layers.programs.preprocessing import ActiveDirective

_DECLARATIVE = list_associated("declarative") - {"error", "nothing"}
_VARIANT = "metadirective"  # In place of a leaf that a metadirective selected.
# These are also dumped without a directive: a first section, a scan's other half, a user's fence.
_IMPLIED = ("section", "scan", "flush", _VARIANT)
_ANGLES = re.compile(r"<(lambda\()?[^<>]*>")
_LAMBDA = "@"
_WORD = re.compile(r"\w")
_REGIONS = ("parallel", "target", "teams", "task")  # Lowering keeps these as they are.

# The index of a function's first directive, and what `_describe` says of that function.
Opening = tuple[int, tuple[str, ...]]


class Located(Struct):
    """The leaves that one directive became."""

    leaves: list[str]
    function: str
    parent: int | None  # The index of the directive that encloses it.


def explain_undumped(directive: Directive) -> str | None:
    """Say why GCC's dump has nothing for a directive, if it never has."""
    leaf = " ".join(directive.leaves)
    if leaf in _DECLARATIVE:
        return "GCC dumps no declarative directive"
    if directive.boundary == "end":
        return "GCC keeps only the clauses of an end directive"
    if "workshare" in directive.leaves:
        return "GCC turns a workshare construct into loops and single regions as it parses"
    if leaf == "metadirective":
        return "GCC keeps only the variant that a metadirective selects"
    if leaf == "allocators":
        return "GCC turns an allocators construct into calls as it parses"
    if leaf == "depobj":
        return "GCC turns a depobj directive into assignments as it parses"
    at_run_time = any(clause.argument == "execution" for clause in directive.find_all("at"))
    if leaf in ("nothing", "assume") or (leaf == "error" and not at_run_time):
        return "GCC keeps no trace of this directive"
    return None


def locate(
    functions: Sequence[tuple[str, list[DumpedLeaf]]],
    directives: Sequence[Directive],
    openings: set[Opening] | None = None,
    templated: Container[int] = (),
) -> dict[int, Located]:
    """What became of each directive, by its index. One that was lost has no entry.

    C's functions come in order. C++ dumps a lambda before its function, and a template last, so
    it needs `openings`, and the indices of the directives that stand in templates.
    """
    waiting = [
        (index, leaf)
        for index, directive in enumerate(directives)
        if not explain_undumped(directive)
        for leaf in name_leaves(directive)
    ]
    _mark_variants([leaf for _, leaves in functions for leaf in leaves], directives)
    located: dict[int, Located] = {}
    templates: set[str] = set()
    for title, leaves in functions:
        name, is_instance, _ = title.partition(" [with ")
        if is_instance and name in templates:  # Only a specialisation has directives of its own.
            own = ((i, _describe(name, leaves)) for i, _ in waiting if i not in templated)
            if not openings or openings.isdisjoint(own):
                continue
        templates.add(name)
        # A template's directives may never be dumped, and an ordinary function has none of them.
        is_ordinary = "<" not in title and not is_instance
        open_to = [n for n, (i, _) in enumerate(waiting) if not (is_ordinary and i in templated)]
        offered = [waiting[position] for position in open_to]
        start = 0 if openings is None else _find_start(name, leaves, offered, directives, openings)
        pairs = _pair_up(leaves, offered, start)
        _record(name, leaves, {p: offered[entry][0] for p, entry in pairs.items()}, located)
        taken = {open_to[entry] for entry in pairs.values()}
        waiting = [entry for position, entry in enumerate(waiting) if position not in taken]
    return located


def _mark_variants(leaves: list[DumpedLeaf], directives: Sequence[Directive]) -> None:
    """Find the leaves that metadirectives became, so that no other directive is matched to them."""
    if not any(directive.leaves == ("metadirective",) for directive in directives):
        return
    dumped: dict[str, list[DumpedLeaf]] = defaultdict(list)
    for leaf in leaves:
        dumped[read_leaf(leaf.text).name].append(leaf)
    written: dict[str, list[Directive]] = defaultdict(list)
    for directive in directives:
        for name in () if explain_undumped(directive) else name_leaves(directive):
            written[name].append(directive)
    for directive in directives:
        if not explain_undumped(directive):
            for name in name_leaves(directive):
                del written[name][0], dumped[name][:1]
        for variant in list_variants(directive) if directive.leaves == ("metadirective",) else ():
            for name in name_leaves(variant):
                if len(dumped[name]) > len(written[name]):
                    words = set(tokenise(dumped[name][0].text))
                    rival = _list_words(written[name][0]) if written[name] else set()
                    if len(words & _list_words(variant)) >= len(words & rival):
                        dumped[name].pop(0).text = _VARIANT


def _list_words(directive: Directive) -> set[str]:
    tokens = (word for c in directive.clauses for word in (c.name, *(c.tokens or ())))
    return set(filter(_WORD.match, tokens))


def list_openings(
    lowered: Sequence[tuple[str, list[DumpedLeaf]]], directives: Sequence[ActiveDirective]
) -> set[Opening]:
    """Tell functions apart by the gimple dump, which has lines but lacks unused functions."""
    openings = set()
    for signature, leaves in lowered:
        first = next((leaf for leaf in leaves if leaf.file and leaf.line), None)
        earlier = [
            index
            for index, active in enumerate(directives)
            if first and active.file == first.file and active.line <= (first.line or 0)
        ]
        # A header that is included several times has several directives on each line.
        line = max((directives[index].line for index in earlier), default=0)
        nearest = (index for index in earlier if directives[index].line == line)
        openings |= {(index, _describe(signature, leaves)) for index in nearest}
    return openings


def name_function(signature: str) -> str:
    """Its name as both dumps print it: with its innermost scope, but no template's arguments."""
    plain = _drop_template_arguments(signature)
    return "".join(re.findall(r"(?:\w+::)?[\w~]+(?!\w|::)", plain.partition("(")[0])[-1:])


def _describe(signature: str, leaves: Sequence[DumpedLeaf]) -> tuple[str, ...]:
    """What both dumps say alike of a function: its name, whether it is a lambda, its regions."""
    regions = (kind for leaf in leaves if (kind := read_leaf(leaf.text).name) in _REGIONS)
    kind = "lambda" if _LAMBDA in _drop_template_arguments(signature) else "function"
    return name_function(signature), kind, *regions


def _drop_template_arguments(signature: str) -> str:
    """Drop what angle brackets hold. A lambda leaves a mark, unless it is itself an argument."""
    count = 1
    while count:
        signature, count = _ANGLES.subn(lambda found: _LAMBDA if found[1] else "", signature)
    return signature


def locate_by_line(
    functions: Sequence[tuple[str, list[DumpedLeaf]]], directives: Sequence[ActiveDirective]
) -> dict[int, Located]:
    """Match Fortran's leaves, each of which has a line of its directive or of its statement."""
    waiting: dict[tuple[str, str], list[int]] = {}
    for index, active in enumerate(directives):
        for name in () if explain_undumped(active.directive) else name_leaves(active.directive):
            waiting.setdefault((os.path.normpath(active.file), name), []).append(index)
    located: dict[int, Located] = {}
    for function, leaves in functions:
        owners: dict[int, int] = {}
        latest = 0
        for position, leaf in enumerate(leaves):
            name = read_leaf(leaf.text).name
            entries = waiting.get((os.path.normpath(leaf.file or "."), name), [])
            fitting = [i for i in entries if i >= latest and directives[i].line <= (leaf.line or 0)]
            if not fitting and name == "atomic":  # In a workshare it has the line before its own.
                fitting = [index for index in entries if index >= latest][:1]
            if fitting and leaf.text != "scan":
                latest = owners[position] = fitting[0 if name == "section" else -1]
                entries.remove(latest)
        _record(function, leaves, owners, located)
    return located


def name_leaves(directive: Directive) -> tuple[str, ...]:
    """Name a directive's leaves as GCC's trees do, which have `for` for Fortran's `do`."""
    return tuple("for" if leaf == "do" else leaf for leaf in directive.leaves)


def _record(
    function: str, leaves: list[DumpedLeaf], owners: dict[int, int], located: dict[int, Located]
) -> None:
    """Add a function's leaves to `located`. `owners` has their directives, by position."""
    innermost: dict[int | None, int | None] = {None: None}
    for position, leaf in enumerate(leaves):
        outer = innermost[leaf.parent]
        innermost[position] = owners.get(position, outer)
        if position in owners:
            found = located.setdefault(owners[position], Located([], function, outer))
            found.leaves.append(leaf.text)


def _pair_up(
    leaves: list[DumpedLeaf], waiting: list[tuple[int, str]], start: int
) -> dict[int, int]:
    """Pair the positions of a function's leaves with those in `waiting`, from `start` on."""
    names = [read_leaf(leaf.text).name for leaf in leaves]
    pairs: dict[int, int] = {}
    for position, name in enumerate(names):
        following = start + len(pairs)
        if following < len(waiting) and waiting[following][1] == name:
            if leaves[position].text != "scan":  # That one stands for the other half of the loop.
                pairs[position] = following
        elif name not in _IMPLIED:
            wanted = [leaf for _, leaf in waiting[start : start + 2 * len(names) + 8]]
            blocks = difflib.SequenceMatcher(
                None, names, wanted, autojunk=False
            ).get_matching_blocks()
            return {a + n: start + b + n for a, b, size in blocks for n in range(size)}
    return pairs


def _find_start(
    function: str,
    leaves: list[DumpedLeaf],
    waiting: list[tuple[int, str]],
    directives: Sequence[Directive],
    openings: set[Opening],
) -> int:
    """Find the run of directives that is most like a function's leaves."""
    names = [n for leaf in leaves if (n := read_leaf(leaf.text).name) not in _IMPLIED]
    printed = {word for leaf in leaves for word in tokenise(leaf.text)}
    firm = [position for position, (_, leaf) in enumerate(waiting) if leaf not in _IMPLIED]

    description = _describe(function, leaves)
    kinds = {clause.name for leaf in leaves for clause in read_leaf(leaf.text).clauses}

    def measure_distance(start: int) -> tuple[float, ...]:
        run = [waiting[position] for position in firm[start : start + len(names)]]
        clauses = [clause for index, _ in run for clause in directives[index].clauses]
        words = {word for index, _ in run for word in _list_words(directives[index])}
        same = sum(name == leaf for name, (_, leaf) in zip(names, run, strict=False))
        edges = (edge for edge in (start, start + len(names)) if 0 < edge < len(firm))
        cuts = sum(waiting[firm[edge - 1]][0] == waiting[firm[edge]][0] for edge in edges)
        is_opening = (run[0][0], description) in openings
        names_lacking = sum(word.isidentifier() for word in words - printed)
        unlike = len((kinds ^ {clause.name for clause in clauses}) - {"map", "nowait"})
        return -same, cuts, not is_opening, unlike, -len(words & printed), names_lacking

    if not names or not firm:
        return 0
    start = firm[min(range(len(firm)), key=measure_distance)]
    return start - (start > 0 and leaves[0].text.startswith("flush"))
