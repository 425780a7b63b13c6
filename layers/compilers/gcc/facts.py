"""What GCC decided about each construct, from `-fdump-tree-gimple`.

That dump has the implicit clauses, but drops an explicit one whose variable goes unused. So those
come from the front end's dump. A static variable that gets no copy has no clause, and the symbol
table says whether each thread has its own.
"""

from __future__ import annotations

import bisect
import os
import re
from collections import defaultdict
from collections.abc import Container, Iterable, Iterator

from layers.cases import Program
from layers.compilers.gcc.constructs import MatchedDirective, read_lowered, read_program
from layers.compilers.gcc.driver import Gcc
from layers.compilers.gcc.dump import DumpedLeaf
from layers.compilers.gcc.origins import name_function, name_leaves
from layers.compilers.gcc.spellings import POINTER_CLAUSES, name_item, read_leaf, split_dumped
from layers.compilers.printed import list_clause_facts, read_schedule
from layers.evidence.facts import Basis, ConstructFacts, Facts, VariableFact
from layers.evidence.tree import HIDDEN
from layers.openmp.directives import read_directive, split_tokens
from layers.openmp.expectations import ANYTHING
from layers.openmp.specification import list_takers
from layers.programs.model import read_model

_HIDDEN = frozenset({Basis.STATIC_SHARED, Basis.THREADPRIVATE, Basis.SCHEDULE_DEFAULT})
_IMPLICIT = frozenset(
    {Basis.LOOP_VARIABLE, Basis.IMPLICIT_SHARED, Basis.IMPLICIT_PRIVATE, Basis.IMPLICIT_MAP}
)
_DATA_LEAVES = list_takers("private", openmp="5.2")
_HIDDEN_LENGTH = re.compile(r" \w+\(\.\w+\)")  # Of a Fortran string: `.label`.
_TEMPORARY_ITEM = re.compile(r" (shared|\w*private|linear)\((\w+)\.\d+(?::[^()]*)?\)")
_ZERO_LENGTH = re.compile(r"map\(alloc:(?=MEM\[\(char \*\).*\] \[len: 0\])")
_IMPLICITLY_PRESENT = re.compile(
    r"map\(force_present:(?=.*implicit\])"
)  # By `defaultmap(present)`.
_UNNAMED_MAP = re.compile(r"(map\([\w,]+):.*\)_\d+\] \[len:.*")
_POINTER = re.compile(r"map\([\w ]+:\*?(\w+) \[pointer ")

Stated = dict[str, list[VariableFact]]  # By leaf.


def analyse(gcc: Gcc, program: Program) -> Facts:
    lowered = read_lowered(gcc, program)
    constructs = read_program(gcc, program)
    dummies = _list_dummy_arrays(gcc, program) if program.language == "fortran" else ()
    stated = _sort_by_construct(lowered.functions, constructs, dummies)
    aliased = _list_aliased_variables(gcc, program) if program.language == "fortran" else {}
    facts = []
    for index, construct in enumerate(constructs):
        leaves, place = name_leaves(construct.source.directive), construct.source
        if place.directive.boundary:
            continue
        # GCC drops an unused function before it decides these.
        is_dropped = index not in stated and not _DATA_LEAVES.isdisjoint(leaves)
        hidden = _IMPLICIT if is_dropped else frozenset()
        if construct.text:
            directive = read_directive(construct.text)
            written = list_clause_facts(directive)
            found = _join_leaves(stated.get(index, {}), written)
            unreal = _list_debugging_copies(construct, aliased.get((place.file, place.line), ()))
            variables = [*(fact for fact in found if fact not in unreal), *written]
            if any(fact.name == HIDDEN for fact in written):
                hidden |= {Basis.CLAUSE}
            unique, schedule = tuple(dict.fromkeys(variables)), read_schedule(directive)
            where = place.file, place.line
            implied = lowered.statics if index in stated else ()
            facts.append(
                ConstructFacts(directive.name, *where, unique, schedule, None, hidden, implied)
            )
        elif construct.limit and (is_dropped or index in stated):
            hidden |= {Basis.CLAUSE, Basis.SCHEDULE}
            unique = tuple(dict.fromkeys(_join_leaves(stated.get(index, {}), [])))
            name = place.directive.name
            facts.append(ConstructFacts(name, place.file, place.line, unique, hidden=hidden))
    return Facts(tuple(facts), _HIDDEN, (lowered.limit,) if lowered.limit else ())


def _list_dummy_arrays(gcc: Gcc, program: Program) -> set[str]:
    constructs = read_model(gcc.read_source(program)).constructs
    seen = (variable for found in constructs for variable in found.visible.values() if variable)
    return {variable.name for variable in seen if variable.is_dummy and variable.shape == "array"}


def _list_aliased_variables(gcc: Gcc, program: Program) -> dict[tuple[str, int], list[str]]:
    """The variables of common blocks and equivalences that each construct sees, by its place."""
    return {
        (found.file, found.line): [
            name for name, seen in found.visible.items() if seen and (seen.block or seen.doubt)
        ]
        for found in read_model(gcc.read_source(program)).constructs
    }


def _list_debugging_copies(construct: MatchedDirective, names: Iterable[str]) -> set[VariableFact]:
    """The facts that GCC states of shared storage only so that a debugger finds it."""
    dumped = " ".join(construct.leaves)
    if "default(private)" in dumped:
        return set()
    return {VariableFact(name, "private") for name in names if f" private({name})" not in dumped}


def _join_leaves(stated: Stated, written: list[VariableFact]) -> Iterator[VariableFact]:
    """The facts of all leaves, without those by which GCC only carries out another one.

    It takes a linear variable through the outer leaves as first and last private.
    """
    linear = {fact.name for leaf in stated.values() for fact in leaf if fact.attribute == "linear"}
    for name, leaf in stated.items():
        for fact in leaf:
            is_carried = fact.name in linear and fact.attribute in ("firstprivate", "lastprivate")
            as_pointer = VariableFact(fact.name, POINTER_CLAUSES.get(fact.attribute, ""))
            if (not is_carried or name == "target") and as_pointer not in written:
                yield fact


def _sort_by_construct(
    functions: list[tuple[str, list[DumpedLeaf]]],
    constructs: list[MatchedDirective],
    dummies: Container[str],
) -> dict[int, Stated]:
    """Give each leaf's facts to its construct. A leaf has the line of its directive or loop."""
    by_file: dict[str, list[tuple[int, int]]] = defaultdict(list)
    for index, construct in enumerate(constructs):
        bisect.insort(
            by_file[os.path.normpath(construct.source.file)], (construct.source.line, index)
        )
    functions_of = [name_function(construct.function or "") for construct in constructs]
    stated: dict[int, Stated] = {}
    for signature, leaves in functions:
        function = name_function(signature)
        own: dict[int, Stated] = defaultdict(dict)
        opened: int | None = None  # The construct whose `target` leaf came just before.
        for leaf in leaves:
            name = read_leaf(leaf.text).name
            places = by_file[os.path.normpath(leaf.file or ".")]
            earlier = places[: bisect.bisect(places, (leaf.line or 0, len(constructs)))]
            first = bisect.bisect(earlier, (earlier[-1][0], -1)) if earlier else 0
            nearest = [index for _, index in earlier[first:]]
            # A macro or a header may put the same line into many functions.
            nearest = [index for index in nearest if functions_of[index] == function] or nearest
            fitting = [i for i in nearest if _may_yield(constructs[i], name)]
            # gfortran may give a leaf the line of a directive in its block.
            around = _list_enclosing(constructs, nearest[0]) if nearest else []
            unseen = (i for i in around if name not in own.get(i, ()))
            fitting[:0] = (i for i in unseen if name in name_leaves(constructs[i].source.directive))
            # It puts the second leaf of `target parallel` at the end of its block.
            if opened is not None and constructs[opened].source.directive.leaves[1:2] == (name,):
                fitting = [opened]
            opened = None
            if fitting and name in _DATA_LEAVES:
                index = next((i for i in fitting if name not in own.get(i, ())), fitting[-1])
                opened = index if name == "target" else None
                fortran = constructs[index].source.directive.fortran
                own[index].setdefault(name, []).extend(
                    _list_facts(leaf.text, dummies, fortran=fortran)
                )
        stated = {**own, **stated}  # The first instance of a template stands for all.
    return stated


def _list_enclosing(constructs: list[MatchedDirective], index: int) -> list[int]:
    """The indices of the Fortran constructs around one, outermost first."""
    parent = constructs[index].parent
    if parent is None or not constructs[index].source.directive.fortran:
        return []
    return [*_list_enclosing(constructs, parent), parent]


def _may_yield(construct: MatchedDirective, name: str) -> bool:
    directive = construct.source.directive
    leaves = () if directive.boundary else name_leaves(directive)
    return name in leaves or (
        "loop" in leaves and name in ("distribute", "parallel", "for", "simd")
    )


def _list_facts(text: str, dummies: Container[str], *, fortran: bool) -> list[VariableFact]:
    words = [_ZERO_LENGTH.sub("map(pointer:", word) for word in split_dumped(text)]
    words = [_IMPLICITLY_PRESENT.sub("map(alloc:", word) for word in words]
    # Where the mapped address is a temporary, the next clause names the variable that holds it.
    for index, following in enumerate(words[1:]):
        if (unnamed := _UNNAMED_MAP.match(words[index])) and (pointer := _POINTER.match(following)):
            words[index] = f"{unnamed[1]}:{pointer[1]})"
    text = _HIDDEN_LENGTH.sub("", " ".join(words))
    # A variable-length array is shared as a pointer to it, beside a private variable of its name.
    for name in re.findall(r" firstprivate\((\w+)\.\d+\)", text):
        text = text.replace(f" private({name})", f" shared({name})")
    # `n.3` is a temporary, but for Fortran `a.0` is the data of the dummy argument `a`.
    text = _TEMPORARY_ITEM.sub(
        lambda item: item[0] if item[2] in dummies or (fortran and item[1] == "shared") else "",
        text,
    )
    facts = []
    for clause in read_leaf(text).clauses:
        parts = split_tokens(clause.tokens or (), ":")
        attribute = f"map:{parts[0][-1]}" if clause.name == "map" and parts[0] else clause.name
        item = parts[0] if clause.name == "linear" else split_tokens(parts[-1], ",")[-1]
        name = name_item(item).removesuffix(HIDDEN)
        name = re.sub(r"(?:\.|->)_?data$", "", name) if fortran else name
        if attribute in ANYTHING and name.isidentifier():
            facts.append(VariableFact(name, attribute))
    return facts
