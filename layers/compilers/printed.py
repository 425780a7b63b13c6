"""Turn a directive, as a compiler printed it, into a tree node and into facts."""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Iterable, Iterator, Mapping, Sequence

from msgspec.structs import replace

from layers.evidence.facts import Schedule, VariableFact
from layers.evidence.tree import ClauseNode, DirectiveNode, Statement
from layers.openmp.directives import Directive, join_tokens, read_directive, split_tokens, tokenise
from layers.openmp.lists import ListItem, find_map_type, read_list
from layers.openmp.specification import ATTRIBUTE_CLAUSES

_LONGEST_CLAUSE = 200  # Lines.


def join_broken_pragmas(lines: Sequence[str]) -> Iterator[str]:
    """Put each pragma on one line. A statement in a clause, as in a lambda, is printed on many."""
    index = 0
    while index < len(lines):
        line, end = lines[index], index + 1
        if "#pragma omp" in line and line.endswith(("{", "_expr")):
            own = line[line.index("#pragma omp") :]
            for last in range(end, min(len(lines), end + _LONGEST_CLAUSE)):
                own += f" {lines[last].strip()}"
                if (tokens := tokenise(own)).count("(") == tokens.count(")"):
                    line, end = line[: line.index("#pragma omp")] + own, last + 1
                    break
        yield line
        index = end


def convert_directive(
    text: str,
    file: str | None,
    line: int | None,
    function: str | None = None,
    statement: Statement | None = None,
    children: Iterable[DirectiveNode] = (),
) -> DirectiveNode:
    directive = read_directive(text)
    argument = None if directive.argument is None else join_tokens(directive.argument)
    clauses = tuple(
        ClauseNode(clause.name, None if clause.tokens is None else clause.argument)
        for clause in directive.clauses
    )
    return DirectiveNode(
        directive.name, file, line, function, argument, clauses, statement, tuple(children)
    )


def nest_nodes(nodes: Mapping[int, tuple[int | None, DirectiveNode]]) -> tuple[DirectiveNode, ...]:
    """Return the roots, given each node and its parent's index by its own, in source order."""
    children: dict[int | None, tuple[DirectiveNode, ...]] = defaultdict(tuple)
    for index, (parent, node) in reversed(list(nodes.items())):
        children[parent] = (replace(node, children=children[index]), *children[parent])
    return children[None]


def list_clause_facts(directive: Directive) -> list[VariableFact]:
    """The attribute that its clauses give each of their list items."""
    return [
        VariableFact(join_tokens(item.tokens), attribute)
        for item, attribute in list_attributed_items(directive)
    ]


def list_attributed_items(directive: Directive) -> Iterator[tuple[ListItem, str]]:
    for clause in directive.clauses:
        for item in read_list(clause) if clause.name in ATTRIBUTE_CLAUSES else ():
            is_map = clause.name == "map"
            yield item, f"map:{find_map_type(item, directive.name)}" if is_map else clause.name


def read_schedule(directive: Directive) -> Schedule | None:
    clause = directive.find("schedule")
    if not clause or not clause.tokens:
        return None
    *prefix, last = split_tokens(clause.tokens, ":")
    kind, *chunk = map(join_tokens, split_tokens(last, ","))
    modifiers = tuple(word for part in prefix for word in part if word != ",")
    return Schedule(kind, chunk[0] if chunk else None, modifiers)


def pair_ends(directives: Sequence[Directive]) -> dict[int, int]:
    """The index of each Fortran construct's `end` directive, by the index of its first."""
    ends: dict[int, int] = {}
    unclosed: list[int] = []
    for index, directive in enumerate(directives):
        if directive.fortran and not directive.boundary:
            unclosed.append(index)
        elif directive.fortran:
            alike = [i for i in unclosed if directives[i].leaves == directive.leaves]
            if alike:
                ends[alike[-1]] = index
                del unclosed[unclosed.index(alike[-1]) :]
    return ends
