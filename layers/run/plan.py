"""Turn what the user asked for into the cases of each layer."""

from __future__ import annotations

import shlex
import zlib
from collections.abc import Callable
from pathlib import Path

from msgspec import Struct

from layers import registry
from layers.cases import Case, Program
from layers.cases.discovery import CaseFinder
from layers.cases.flags import anchor_flags
from layers.config import Config
from layers.errors import UsageError
from layers.layer import load_layer
from layers.results import Shard

_KEYWORDS = r"""
start: all (_OR all)* -> any
all: term (_AND term)*
?term: PHRASE | "(" start ")" | _NOT term -> none
_OR.2: /or(?![^\s()])/
_AND.2: /and(?![^\s()])/
_NOT.2: /not(?![^\s()])/
PHRASE: /[^\s()]+(\s+(?!(and|or|not)(?![^\s()]))[^\s()]+)*/
%ignore /\s+/
"""


class Request(Struct, frozen=True, kw_only=True):
    """The options of `layers run`."""

    paths: tuple[Path, ...] = ()
    layers: tuple[str, ...] = registry.list_up_to("cpu")
    compiler: str | None = None
    config: Path | None = None
    flags: tuple[str, ...] = ()
    shipped: bool = False  # Run the shipped cases beside the user's.
    keywords: str | None = None
    case_ids: tuple[str, ...] = ()
    shard: tuple[int, int] | None = None
    only_failed: bool = False
    jobs: int | None = None
    timeout: float | None = None
    keep_going: bool = False
    accept_failures: bool = False
    bless: bool = False
    use_cache: bool = True
    options: dict[str, str] = {}
    strict: bool = False  # An unchecked fact or an unsupported case fails.
    group_known: bool = False  # Group the known failures too.

    def replay_command(self, layer: str, case: Case, *, shipped: bool) -> str:
        words = ["layers", "run", *(["--shipped"] if shipped else [_shorten(case.path)])]
        words += ["--only", layer]
        if shipped or not isinstance(case, Program):
            words += ["--case", case.id]
        settings = {"compiler": self.compiler, "config": self.config, "timeout": self.timeout}
        settings["device"] = self.options.get("device") if layer in ("cpu", "gpu") else None
        settings["judge"] = self.options.get("judge") if layer == "cpu" else None
        for option, value in settings.items():
            words += [f"--{option}", str(value)] if value else []
        words += ["--strict"] if self.strict else []
        return shlex.join([*words, *self.flags])


Plan = dict[str, list[Case]]


def plan_cases(request: Request, config: Config) -> Plan:
    """Give each layer its cases: all of the user's, and those shipped for that layer."""
    finder = CaseFinder(config, anchor_flags(request.flags, Path.cwd()))
    own = finder.find(request.paths) if request.paths else finder.find_suites()
    with_shipped = request.shipped or not (request.paths or config.suites)
    is_selected = _compile_selection(request)
    plan = {}
    for name in request.layers:
        layer = load_layer(name)
        shipped = finder.find([layer.shipped_cases]) if with_shipped else []
        cases = {case.id: case for case in (*own, *shipped)}.values()
        plan[name] = [
            c for c in cases if is_selected(c.id) and _reaches(c, name) and layer.takes(c)
        ]
    known_ids = {case.id for cases in plan.values() for case in cases}
    for case_id in request.case_ids:
        if case_id not in known_ids:
            raise UsageError(f"no selected case has the id '{case_id}'")
    return plan


def take_shard(cases: list[Case], index: int, count: int) -> list[Case]:
    """Split by id, so that a case stays in one shard for all layers, and as others are added."""
    return [c for c in cases if zlib.crc32(c.id.encode(errors="replace")) % count == index - 1]


def describe_shard(plan: Plan, index: int, count: int) -> Shard:
    ids = [(name, sorted(case.id for case in cases)) for name, cases in plan.items()]
    return Shard(index, count, f"{zlib.crc32(ascii(ids).encode()):08x}")


def _reaches(case: Case, layer: str) -> bool:
    up_to = case.up_to if isinstance(case, Program) else None
    return not up_to or layer in registry.list_up_to(up_to)


def _compile_selection(request: Request) -> Callable[[str], bool]:
    matches = compile_keywords(request.keywords) if request.keywords else lambda _: True
    return lambda case_id: (
        matches(case_id) and (not request.case_ids or case_id in request.case_ids)
    )


def compile_keywords(expression: str) -> Callable[[str], bool]:
    """Compile `-k`: substrings of the id, in any case, under `and`, `or`, `not` and parentheses.

    Neighbouring words are one substring, so `-k "parallel for"` needs no inner quotes.
    """
    import lark

    def holds(node: lark.ParseTree | lark.Token, name: str) -> bool:
        if isinstance(node, lark.Token):
            return node.lower() in name
        answers = [holds(child, name) for child in node.children]
        return {"any": any(answers), "all": all(answers), "none": not any(answers)}[node.data]

    try:
        tree = lark.Lark(_KEYWORDS, parser="lalr", lexer="basic").parse(expression)
        holds(tree, "")
    except (lark.LarkError, RecursionError):
        hint = "join substrings with and, or, not and parentheses, or give an id to --case"
        raise UsageError(f"-k can't read '{expression}': {hint}") from None
    return lambda case_id: holds(tree, case_id.lower())


def _shorten(path: Path) -> str:
    here = Path.cwd()
    text = str(path.relative_to(here) if path.is_relative_to(here) else path)
    return f"./{text}" if text.startswith("-") else text
