"""Give the constructs of a Fortran program their variables, following its scopes in order."""

from __future__ import annotations

import re
from collections.abc import Iterable

from layers.openmp.associations import LOOP_LEAVES, count_loops
from layers.openmp.constructs import Construct, Variable
from layers.openmp.directives import Clause
from layers.openmp.entries import Role
from layers.openmp.lists import read_list
from layers.openmp.specification import LIST_CLAUSES, list_directives
from layers.programs import fortran_declarations
from layers.programs.declarative import mark_listed
from layers.programs.fortran_outline import FortranOutline, OutlineStep, read_outline
from layers.programs.fortran_scopes import Kind, ScopingUnit
from layers.programs.fortran_statements import (
    Node,
    list_items,
    list_parts,
    may_declare,
    name_rule,
    parse_statement,
    walk,
)
from layers.programs.fortran_uses import Use, list_uses
from layers.programs.source import Source

_PRIVATISERS = list_directives(Role.TEAM | Role.TASK)
_STRING = re.compile(r""""[^"]*"?|'[^']*'?""")
_WORD = re.compile(r"(?<![\w.%])([a-z][\w$]*)\s*(\()?")
_PREFIX = re.compile(r"(?:\d+\s+)?(?:[a-z]\w*\s*:(?!:)\s*)?")  # A label, and a construct's name.
_PROCEDURE = re.compile(r"\b(?:function|subroutine|entry)\s+(\w+)", re.I)
_END = re.compile(
    r"end\s*(?:$|(program|(?:sub)?module|subroutine|function|procedure|block\s*data|block"
    r"|associate|select|interface|type)\b[^=]*(?:\(.*\))?$)"
)
_NO_USES = re.compile(
    r"(?:end\s*(?:do|if|where|forall)|else|case|format)\b(?!\s*(?:if|where))[^=]*"
)
_SELECT_RANK = re.compile(r"select\s*rank")
# Compilers drop the `x` of `0 * x` and `.false. .and. x` before they look for variables.
_FOLDS = re.compile(r"\*\s*0\b|(?<![\w.])0\.?0*\s*\*|\.(?:and|or)\.|\bmerge\b")
_CONDITIONS = ("If_Stmt", "If_Then_Stmt", "Else_If_Stmt", "Select_Case_Stmt")
_HEADINGS: dict[str, Kind] = {
    **dict.fromkeys(("Subroutine_Stmt", "Function_Stmt", "Procedure_Stmt"), "procedure"),
    **dict.fromkeys(("Module_Stmt", "Submodule_Stmt", "Block_Data_Stmt"), "module"),
    "Program_Stmt": "program",
}


class Modules:
    """The modules of a program. Its other files are read only if one is missing."""

    def __init__(self, siblings: Iterable[Source]):
        self.known: dict[str, ScopingUnit] = {}
        self._unread = list(siblings)

    def find(self, name: str) -> ScopingUnit | None:
        heading = re.compile(rf"\bmodule\s+{re.escape(name)}\b", re.I)
        for source in list(self._unread):
            mentions = any(heading.search(segment.text) for segment in source.segments)
            if mentions and name not in self.known and source in self._unread:
                self._unread.remove(source)
                NameReader(read_outline(source), self).read()
        return self.known.get(name)


class NameReader:
    def __init__(self, outline: FortranOutline, modules: Modules):
        self._outline = outline
        self._modules = modules
        self._scopes: list[ScopingUnit] = []
        self._skipped = 0  # Open interface blocks and type definitions.
        self._folding: set[Construct] = set()  # Those with a branch on a constant.
        self._results: set[Variable] = set()  # Of functions. A compiler may rename them.
        texts = (step.text for step in outline.steps)
        self._procedures = {name.lower() for text in texts for name in _PROCEDURE.findall(text)}
        self.has_main = False

    def read(self) -> None:
        for step in self._outline.steps:
            if not step.directive:
                text = _STRING.sub(lambda s: s[0] if "omp_lib" in s[0] else "''", step.text.lower())
                self._read_statement(_PREFIX.sub("", text, count=1), step)
            elif not self._skipped:
                self._read_directive(step.directive)

    @property
    def _scope(self) -> ScopingUnit:
        if not self._scopes:  # A main program needs no statement to begin it.
            self._scopes.append(ScopingUnit("program"))
        return self._scopes[-1]

    def _find(self, name: str) -> Variable | None:
        if name in self._procedures:
            return self._scope.find_declared(name)
        return self._scope.find(name)

    def _read_directive(self, construct: Construct) -> None:
        directive = construct.directive
        construct.visible = self._scope.visible
        if directive.name.startswith("declare") and directive.name != "declare target":
            return
        for clause in (Clause("enter", directive.argument), *directive.clauses):
            is_list = clause.name in LIST_CLAUSES and directive.name != "critical"
            for key in (item.key for item in read_list(clause) if is_list):
                if key and key.isidentifier():
                    self._find(key)  # A clause may be all that declares it.
            for token in clause.tokens or ():
                if construct.parent and (variable := construct.visible.get(token)):
                    construct.parent.uses.setdefault(variable, False)
        mark_listed(construct)

    def _read_statement(self, text: str, step: OutlineStep) -> None:
        if ending := _END.match(text):
            self._end(ending[1])
            return
        is_wanted = may_declare(text) or (step.construct and not _NO_USES.fullmatch(text))
        statement = parse_statement(_SELECT_RANK.sub("select type", text)) if is_wanted else None
        rule = name_rule(statement)
        if rule in ("Interface_Stmt", "Derived_Type_Stmt"):
            self._skipped += 1
        elif self._skipped or rule == "Type_Guard_Stmt":
            return
        elif statement is None:
            self._read_words(text, step.construct if is_wanted else None)
        elif rule in _HEADINGS:
            self._begin_unit(statement)
        elif rule == "Entry_Stmt":
            self._declare_dummies(statement.items[1])
        elif rule == "Use_Stmt":
            self._use_module(statement)
        elif not fortran_declarations.declare(statement, self._scope):
            self._read_executable(statement, text, step)

    def _read_words(self, text: str, construct: Construct | None) -> None:
        """Note what a statement may use, without parsing it."""
        scope = self._scope
        words = [name for name, _ in _WORD.findall(text)]
        if text.startswith("include") and "omp_lib" not in text:
            scope.unseen = "an included file that was not found"
        elif text.startswith("implicit"):
            scope.types_implicitly &= "none" not in words
        elif may_declare(text) and not re.match(r"\w+\s*(?:\(.*\)\s*)?=", text):
            for name in (name for name in words[1:] if scope.names.get(name, True)):
                scope.declare(name).doubt = "its declaration can't be parsed"
        scope.mentioned.update(name for name, called in _WORD.findall(text) if not called)
        for variable in filter(None, map(scope.find_declared, words)):
            if construct:
                construct.uses.setdefault(variable, False)

    # Scopes

    def _end(self, keyword: str | None) -> None:
        if keyword in ("interface", "type"):
            self._skipped = max(self._skipped - 1, 0)
        elif self._skipped:
            return
        elif keyword not in ("block", "associate", "select"):
            unit = self._scope.unit
            self.has_main |= unit.kind == "program" and keyword in (None, "program")
            del self._scopes[self._scopes.index(unit) :]
        elif self._scope is not self._scope.unit:  # Otherwise its first statement was not parsed.
            self._scopes.pop()

    def _begin_unit(self, heading: Node) -> None:
        rule = name_rule(heading)
        scope = ScopingUnit(_HEADINGS[rule], self._scopes[-1] if self._scopes else None)
        self._scopes.append(scope)
        self.has_main |= rule == "Program_Stmt"
        if rule == "Module_Stmt":
            self._modules.known[str(heading.items[1])] = scope
        elif rule == "Submodule_Stmt":
            ancestor = str(list_parts(heading.items[0])[0])
            scope.host = self._modules.find(ancestor)
            scope.unseen = None if scope.host else f"the module '{ancestor}'"
        elif rule == "Procedure_Stmt":
            scope.unseen = "the interface of its procedure"
        elif scope.kind == "procedure":
            prefix, name, dummies, suffix = heading.items
            self._declare_dummies(dummies)
            if rule == "Function_Stmt":
                has_result = name_rule(suffix) == "Suffix"
                result = scope.declare(str(suffix.items[0] if has_result else name))
                self._results.add(result)
                for part in list_parts(prefix):
                    if name_rule(part).endswith("Type_Spec"):
                        fortran_declarations.give_type(result, part)

    def _declare_dummies(self, dummies: Node | None) -> None:
        for name in filter(str.isidentifier, map(str, list_items(dummies))):
            variable = self._scope.declare(name)
            variable.is_dummy, variable.static = True, False

    def _use_module(self, statement: Node) -> None:
        _, _, name, only, listed = statement.items
        renames = {}
        for item in list_items(listed):
            local, original = item.items[1:] if name_rule(item) == "Rename" else (item, item)
            renames[str(local)] = str(original)
        module = self._modules.find(str(name))
        self._scope.use_module(str(name), module, renames, only="ONLY" in only)

    def _begin_inner_scope(self, statement: Node, construct: Construct | None) -> None:
        rule = name_rule(statement)
        if rule == "Block_Stmt":
            self._scopes.append(ScopingUnit("block", self._scope, construct))
        elif rule in ("Associate_Stmt", "Select_Type_Stmt", "Select_Case_Stmt"):
            names = [part.items[0] for part in walk(statement) if name_rule(part) == "Association"]
            names += statement.items[:1] if rule == "Select_Type_Stmt" else []
            self._scopes.append(ScopingUnit("associate", self._scope, construct))
            for name in filter(None, names):
                self._scope.declare(str(name)).doubt = "it is an associate name"

    # Uses

    def _read_executable(self, statement: Node, text: str, step: OutlineStep) -> None:
        if step.construct:
            self._read_uses(statement, text, step, step.construct)
        else:
            self._scope.mentioned.update(use.name for use in list_uses(statement))
        self._begin_inner_scope(statement, step.construct)

    def _read_uses(
        self, statement: Node, text: str, step: OutlineStep, construct: Construct
    ) -> None:
        rule = name_rule(statement)
        if rule in _CONDITIONS and not any(self._list_read(statement.items[0])):
            self._folding.add(construct)
        # Compilers evaluate the bounds of an associated loop, and selectors, where they like.
        is_early = rule.endswith("Do_Stmt") and construct in self._outline.loop_depths
        is_early |= rule in ("Associate_Stmt", "Select_Type_Stmt")
        is_folded = not self._folding.isdisjoint((construct, *construct.list_enclosing()))
        is_sure = not (is_early or is_folded or _FOLDS.search(text))
        for use in list_uses(statement):
            if variable := self._resolve(use):
                certain = is_sure and use.certain and not variable.doubt
                certain &= variable not in self._results
                construct.uses[variable] = certain or construct.uses.get(variable, False)
                if use.role == "index":
                    _note_counter(variable, construct)
        controls = (part for part in list_parts(statement) if name_rule(part) == "Loop_Control")
        for counted in (control.items[1] for control in controls if control.items[1]):
            if counter := self._find(str(counted[0])):
                _note_counter(counter, construct)
                self._place_counter(counter, step.loops, construct)

    def _list_read(self, expression: Node) -> Iterable[Variable | None]:
        return (self._resolve(use) for use in list_uses(expression) if use.certain)

    def _resolve(self, use: Use) -> Variable | None:
        if use.role in ("plain", "index"):
            return self._find(use.name)
        variable = self._scope.find_declared(use.name)
        if use.name not in self._scope.visible and (use.role == "called" or self._scope.is_whole):
            self._scope.names[use.name] = None  # No array is implicit, so it is a procedure.
        if variable and variable.shape in ("scalar", "struct") and not variable.is_character:
            return None  # A function, whose type is declared.
        return variable

    def _place_counter(self, counter: Variable, loops: int, innermost: Construct) -> None:
        """Give a counter to its loop construct, or else to the nearest team or task."""
        depths = self._outline.loop_depths
        for construct in (innermost, *innermost.list_enclosing()):
            directive = construct.directive
            if construct in depths and construct is innermost:
                count = count_loops(directive) if LOOP_LEAVES & set(directive.leaves) else None
                if count is None:
                    return
                if loops - depths[construct] < count:
                    construct.loop_variables.append(counter)
                    return
            if not _PRIVATISERS.isdisjoint(directive.leaves):
                construct.sequential_counters.add(counter)
                return
            listed = (token for clause in directive.clauses for token in clause.tokens or ())
            # A copy that is made further in serves as well. GCC makes one on `loop`.
            if construct.is_target_region or "loop" in directive.leaves or counter.name in listed:
                return


def _note_counter(counter: Variable, construct: Construct) -> None:
    for enclosing in (construct, *construct.list_enclosing()):
        enclosing.inner_counters.add(counter)
