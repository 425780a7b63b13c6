"""Find the shape of a target region, which decides how its kernel runs.

| shape   | when                                     | the kernel                              |
| direct  | it is one loop that all threads share    | a grid-stride loop, with no set-up      |
| in step | it has other parallel regions            | see `statements`                        |
| lone    | it has none                              | one thread a team                       |
"""

from __future__ import annotations

from functools import cached_property

from refc.analysis.leaves import bind_clause, find_binding
from refc.directives.groups import PRIVATISING
from refc.frontend import types
from refc.frontend.expressions import evaluate, find_type
from refc.lowering.device.effects import Effects, calls_unseen_code, find_effects, follow_calls
from refc.tree import CanonicalLoop, Construct, Leaf, LoopNest, Node, Symbol

_DIRECT_CHAINS = (
    "teams distribute parallel for",
    "teams distribute parallel loop",
    "teams loop",
    "parallel for",
    "parallel loop",
)
_SIMPLE_KINDS = ("number", "character", "name", "unary", "binary", "conditional", "cast", "type")


def list_leaves_from(leaf: Leaf) -> list[Leaf]:
    """List a leaf and the later ones of its directive."""
    leaves = leaf.construct.leaves
    return leaves[leaves.index(leaf) :]


def list_forks(leaf: Leaf) -> list[Leaf]:
    """List the parallel regions at or in a leaf that get threads of their own."""
    if leaf.name == "parallel":
        return [leaf]
    if leaf.name not in ("target", "teams", "distribute", "loop", "nothing"):
        return []
    if leaf.inner:
        return list_forks(leaf.inner)
    return _list_forks_in(leaf.construct.body) if leaf.construct.body else []


def _list_forks_in(code: Node) -> list[Leaf]:
    forks = []
    for node in code.walk(into_directives=False):
        if node.construct:
            forks += list_forks(node.construct.leaves[0])
        elif called := _find_inlinable_call(node):
            forks += _list_forks_in(called[1])
    return forks


def find_forking_call(statement: Node) -> tuple[Node, Node] | None:
    """Find a statement's call of a function with parallel regions, and its definition."""
    called = _find_inlinable_call(statement)
    return called if called and _list_forks_in(called[1]) else None


def _find_inlinable_call(statement: Node) -> tuple[Node, Node] | None:
    """Find the call in `f();`, `x = f();`, `T x = f();` or `return f();`, and its definition."""
    if (
        statement.kind not in ("expression", "declaration", "return")
        or len(statement.children) != 1
    ):
        return None
    call = statement.children[0]
    if call.kind in ("assignment", "declarator"):
        call = call.children[-1]
    function = call.children[0].symbol if call.kind == "call" else None
    if not function or function.kind != "function" or not function.definition:
        return None
    reach = follow_calls(find_effects(function.definition))
    if not any(found.constructs for found in reach):
        return None
    is_recursive = any(function in found.functions.values() for found in reach)
    has_statics = any(v.is_local and v.storage == "static" for v in reach[0].variables)
    return None if is_recursive or has_statics else (call, function.definition)


def list_shared_loops(nest: LoopNest) -> list[CanonicalLoop]:
    """List the collapsed loops, as far as they are rectangular and perfectly nested."""
    shared = nest.loops[:1]
    for loop in nest.loops[1 : nest.collapsed]:
        bounds = (loop.lower, loop.upper)
        if shared[-1].body.unwrap() is not loop.node:
            break
        if any(bound.uses(outer.counter) for bound in bounds for outer in shared):
            break
        shared.append(loop)
    return shared


def is_for_one_thread(construct: Construct) -> bool:
    """Whether its clauses need an order among the iterations that only a single thread keeps."""
    nest, directive = construct.nest, construct.directive
    is_partly_shared = nest and len(list_shared_loops(nest)) < nest.collapsed
    is_doacross = any(clause.expression for clause in directive.find_all("ordered"))
    clauses = directive.find_all("lastprivate")
    return is_doacross or any(is_partly_shared or c.find_modifier("conditional") for c in clauses)


def is_dealt_singly(leaf: Leaf) -> bool:
    """Whether its schedule lets neighbouring threads have neighbouring iterations."""
    if chunk := bind_clause(leaf, "schedule"):
        return evaluate(chunk) == 1
    schedule = leaf.find("schedule")
    return not schedule or schedule.keyword != "static"


def _find_next(leaf: Leaf) -> Leaf | None:
    """Find the leaf that is all of this one's inside."""
    if leaf.inner or leaf.construct.nest or not leaf.construct.body:
        return leaf.inner
    construct = leaf.construct.body.unwrap().construct
    return construct.leaves[0] if construct and construct.body else None


class Region:
    def __init__(self, leaf: Leaf):
        self.leaf = leaf
        self.effects = find_effects(leaf.construct.node)
        self.forks = list_forks(leaf)
        self.chain: list[Leaf] = []  # The leaves that are perfectly nested in the target.
        inner = _find_next(leaf)
        while inner:
            self.chain.append(inner)
            inner = _find_next(inner)
        self.teams = next((inner for inner in self.chain[:1] if inner.name == "teams"), None)

    @cached_property
    def reach(self) -> list[Effects]:
        return follow_calls(self.effects)

    def may_call(self, name: str) -> bool:
        return any(name in found.functions or calls_unseen_code(found) for found in self.reach)

    @cached_property
    def is_direct(self) -> bool:
        names = " ".join(leaf.name for leaf in self.chain).removesuffix(" simd")
        if names not in _DIRECT_CHAINS or (self.forks and names == "teams loop"):
            return False
        pointers = (s for s in self.leaf.used if "map:pointer" in self.leaf.list_kinds(s))
        return all(map(self._allows_grid_stride, self.chain)) and not any(
            map(self.exposes, pointers)
        )

    @property
    def is_in_step(self) -> bool:
        return bool(self.forks) and not self.is_direct

    @cached_property
    def copyable_body(self) -> Node | None:
        """An iteration of a direct kernel, or all of a region that is plain sequential code."""
        if self.is_direct:
            nest = self.chain[-1].construct.nest
            assert nest
            return list_shared_loops(nest)[-1].body
        return None if self.chain or self.forks else self.leaf.construct.body

    def _allows_grid_stride(self, leaf: Leaf) -> bool:
        if leaf.find("dist_schedule") or leaf.find("ordered") or is_for_one_thread(leaf.construct):
            return False
        if leaf.name == "loop" and find_binding(leaf) != (leaf.parent and leaf.parent.name):
            return False
        if not is_dealt_singly(leaf):
            return False
        if leaf.name == "parallel" and leaf.construct is not self.leaf.construct:
            values = filter(None, (bind_clause(leaf, name) for name in ("num_threads", "if")))
            if not all(self.is_known_on_host(value, exactly=True) for value in values):
                return False
        return all(self._merges_with_loop(leaf, symbol) for symbol in leaf.attributes)

    def _merges_with_loop(self, leaf: Leaf, symbol: Symbol) -> bool:
        """Whether one copy a thread can stand for the copies that an outer directive makes."""
        loop = self.chain[-1].construct
        kinds = leaf.list_kinds(symbol) & PRIVATISING
        if leaf.construct is loop or not kinds:
            return True
        if kinds == {"firstprivate"}:
            return not self.effects.changes(symbol)
        return kinds in ({"private"}, {"reduction"}) and kinds == PRIVATISING.intersection(
            kind for inner in loop.leaves for kind in inner.list_kinds(symbol)
        )

    def _is_hidden(self, symbol: Symbol) -> bool:
        """Whether the region's code sees only copies of a variable, which never go back."""
        for leaf in list_leaves_from(self.leaf)[1:]:
            if kinds := leaf.list_kinds(symbol) & PRIVATISING:
                return kinds <= {"private", "firstprivate"}
        return False

    def changes(self, symbol: Symbol) -> bool:
        return self.effects.changes(symbol) and not self._is_hidden(symbol)

    def exposes(self, symbol: Symbol) -> bool:
        return symbol in self.effects.exposed and not self._is_hidden(symbol)

    def is_known_on_host(self, expression: Node, *, exactly: bool = False) -> bool:
        """Whether the host can safely work out an expression of the region before the launch.

        Unless that is to be done `exactly`, the host's copy of a mapped variable will do.
        """
        tokens = expression.own_tokens
        if any(token.symbol and self.leaf.construct.declares(token.symbol) for token in tokens):
            return False
        if evaluate(expression) is not None:
            return True
        if not types.is_integer(find_type(expression)):
            return False
        if expression.kind == "member":
            return not exactly and self._is_member_known(expression)
        parts = expression.children
        if expression.kind not in _SIMPLE_KINDS:
            return False
        if expression.kind == "unary" and expression.operator not in ("+", "-", "~", "!"):
            return False
        if expression.operator in ("/", "%") and not evaluate(parts[1]):
            return False
        if symbol := expression.symbol:
            kinds = self.leaf.list_kinds(symbol)
            is_same = "firstprivate" in kinds or (bool(kinds) and not exactly)
            return is_same and not self.effects.changes(symbol)
        return expression.kind != "name" and all(
            self.is_known_on_host(p, exactly=exactly) for p in parts
        )

    def _is_member_known(self, member: Node) -> bool:
        """Whether it is a member of a variable, which the host reaches through no pointer."""
        while member.operator == ".":
            member = member.children[0]
        symbol = member.symbol
        return bool(symbol and self.leaf.list_kinds(symbol) and symbol not in self.effects.assigned)
