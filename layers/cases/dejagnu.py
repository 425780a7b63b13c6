"""Read the `{ dg-… }` directives of GCC's test suites."""

from __future__ import annotations

import fnmatch
import os
import platform
import re
import shlex
import sys
from collections.abc import Sequence
from pathlib import Path

from msgspec.structs import replace

from layers.cases import Language
from layers.cases.conditions import list_processor_features
from layers.cases.flags import sort_flags
from layers.cases.folders import find_testsuite
from layers.cases.scripts import Condition, OutputCheck, Script, ScriptedRun, ScriptLine
from layers.errors import UsageError
from layers.openmp.brackets import find_closer

_DIRECTIVE = re.compile(r"\{[ \t]*(dg-[-a-z]+)\b(.*)\}")
_TCL_TOKEN = re.compile(r'"(?:\\.|[^"\\])*"|[{}]|(?:\\.|[^\s{}])+')
_TCL_ESCAPES = {"n": "\n", "r": "\r", "t": "\t"}
_CHANGES_NOTHING = re.compile(
    r"dg-(?:timeout(?:-factor)?|prune-output|additional-files|require-(?:alias|weak|visibility|fork))"
    r"|dg-add-options (?:tls|ieee|bind_pic_locally)|dg-final \{\s*cleanup-.*"
)
# GCC's names for what every Linux machine that we run on has.
_ALWAYS = re.compile(
    r"native|tls(?:_runtime|_native)?|sync_\w+|pthread(?:_h)?|fopenmp|fpic|int32plus|size32plus"
    r"|alloca|trampolines|c99_runtime|label_values|indirect_jumps|exceptions|mmap|lto|hosted"
)
_ON_X86_64 = re.compile(r"vect_simd_clones|int128|fortran_(?:large_\w+|real_1[06]|integer_16)")
_NEVER = re.compile(
    r"offload_\w+|openacc_\w+|ia32|ilp32|x32|llp64|run_expensive_tests|(?:aarch64|arm|powerpc)_\w+"
)


class _NotUnderstood(Exception):
    """The directive has a form or a keyword that we don't know."""


def read_dejagnu(text: str, path: Path, language: Language) -> list[Script]:
    """Read the test's script, or none if it has no directive and lies in no DejaGnu suite."""
    reader = _Directives(path, language)
    lines = enumerate(text.split("\n"), 1)
    found = [(number, match) for number, line in lines if (match := _DIRECTIVE.search(line))]
    for number, match in found:
        reader.read(match[1], match[2].strip(), ScriptLine(number, match[0][:200]))
    script, suite = reader.finish(), find_testsuite(path.parent)
    if suite and language != "fortran":  # A library's tests include its private headers.
        script = replace(script, flags=(*script.flags, f"-idirafter{suite.parent}"))
    return [script] if found or suite else []


class _Directives:
    def __init__(self, path: Path, language: Language):
        self._path, self._language = path, language
        self._script = Script("gcc")
        self._run = ScriptedRun(0)
        self._options: list[str] = []
        self._additional: list[str] = []
        self._output = ""

    def read(self, name: str, text: str, line: ScriptLine) -> None:
        if _CHANGES_NOTHING.fullmatch(name) or _CHANGES_NOTHING.fullmatch(f"{name} {text}"):
            return
        try:
            self._apply(name, _split_list(text), line)
        except (_NotUnderstood, ValueError, re.error):
            if name in ("dg-do", "dg-skip-if", "dg-error") or name.startswith("dg-require"):
                self._add_condition(Condition("unread", "*", line))
            else:
                self._script = replace(self._script, unread=(*self._script.unread, line))

    def finish(self) -> Script:
        flags, home = sort_flags(
            [*self._options, *self._additional], self._path.parent, self._language
        )
        script = replace(self._script, flags=flags, home_flags=home)
        run = self._run
        if self._output:
            run = replace(run, output=OutputCheck(pattern=self._output, with_stderr=True))
        if script.goal == "run" or (script.goal == "unstated" and run != ScriptedRun(0)):
            return replace(script, goal="run", runs=(replace(run, line=run.line or 1),))
        return script

    def _apply(self, name: str, words: list[str], line: ScriptLine) -> None:
        first, *rest = words
        match name:
            case "dg-do":
                self._set_goal(first, rest, line)
            case "dg-options" | "dg-additional-options" | "dg-extra-ld-options":
                if self._applies(rest):
                    self._add_options(name, shlex.split(first), line)
            case "dg-additional-sources":
                if self._applies(rest):
                    self._add_sources(first.split(), line)
            case "dg-set-target-env-var":
                [value] = rest
                self._run = replace(self._run, env=(*self._run.env, (first, value)))
            case "dg-output":
                if self._applies(rest):
                    self._output = re.compile(self._output + first).pattern
            case "dg-shouldfail":
                self._run = replace(self._run, fails=self._run.fails or self._selects(rest))
            case "dg-error":
                self._add_error(first, rest, line)
            case "dg-require-effective-target":
                if self._applies(rest) and not self._holds(first):
                    self._add_condition(Condition("unsupported", "*", line))
            case "dg-skip-if":
                if self._selects(rest):
                    self._add_condition(Condition("unsupported", "*", line))
            case "dg-xfail-if" | "dg-xfail-run-if":
                if self._selects(rest):
                    is_run = name == "dg-xfail-run-if"
                    self._add_condition(Condition("xfail run" if is_run else "xfail", "gcc", line))
            case _:
                raise _NotUnderstood

    def _add_condition(self, condition: Condition) -> None:
        self._script = replace(self._script, conditions=(*self._script.conditions, condition))

    def _set_goal(self, goal: str, selectors: list[str], line: ScriptLine) -> None:
        if goal == "run":
            self._script = replace(self._script, goal="run")
            self._run = replace(self._run, line=line.line)
        elif goal in ("compile", "assemble", "link"):
            self._script = replace(self._script, goal="link" if goal == "link" else "compile")
        else:
            raise _NotUnderstood
        applies, fails = self._read_selector(selectors)
        if not applies:
            self._add_condition(Condition("unsupported", "*", line))
        elif fails:
            self._add_condition(Condition("xfail run", "gcc", line))

    def _add_options(self, name: str, flags: list[str], line: ScriptLine) -> None:
        if "-fno-openmp" in flags:  # Every layer takes the directives for active.
            self._add_condition(Condition("unsupported", "*", line))
        if name == "dg-options":
            self._options = flags
        else:
            self._additional += flags

    def _add_sources(self, names: list[str], line: ScriptLine) -> None:
        files = [Path(os.path.normpath(self._path.parent / name)) for name in names]
        for name, file in zip(names, files, strict=True):
            if not file.is_file():
                raise UsageError(f"the source '{name}' doesn't exist", self._path, line.line)
        self._script = replace(self._script, sources=(*self._script.sources, *files))

    def _add_error(self, pattern: str, rest: list[str], line: ScriptLine) -> None:
        """Read a `dg-error`. After its pattern may come a comment, a selector and a line."""
        applies, fails = self._read_selector(rest[1:2])
        place = rest[2] if rest[2:] else "."
        number = line.line + int(place[1:] or 0) if place.startswith(".") else int(place)
        if number < 1:
            raise _NotUnderstood
        if applies and not fails:
            message = re.sub(r"^(?:-?\d*:\s*)?(?:[eE]rror: )?", "", pattern)
            error = ScriptLine(number, re.compile(f"(?=.)(?:{message})").pattern)
            self._script = replace(self._script, errors=(*self._script.errors, error))

    # Selectors

    def _read_selector(self, selectors: Sequence[str]) -> tuple[bool, bool]:
        """Say whether an optional `{ target A xfail B }` applies here, and whether it fails."""
        words = [word for selector in selectors for word in _split_list(selector)]
        cut = words.index("xfail") if "xfail" in words else len(words)
        if words[:cut] and words[0] != "target":
            raise _NotUnderstood
        applies = not words[:cut] or self._evaluate(words[1:cut])
        return applies, bool(words[cut:]) and self._evaluate(words[cut + 1 :])

    def _applies(self, selectors: Sequence[str]) -> bool:
        applies, fails = self._read_selector(selectors)
        return applies and not fails

    def _selects(self, words: Sequence[str]) -> bool:
        """Evaluate a selector that may be followed by flags to include, and flags to exclude."""
        selector, included, excluded = (*words, *("*-*-*", "*", "")[len(words) :])
        flags = [*self._options, *self._additional]
        if not any(flag.startswith("-O") for flag in flags):
            flags.append("-O0")

        def has_any(choices: str) -> bool:
            sets = filter(None, map(str.split, _split_list(choices)))
            return any(all(fnmatch.filter(flags, pattern) for pattern in one) for one in sets)

        return self._holds(selector) and has_any(included) and not has_any(excluded)

    def _evaluate(self, words: Sequence[str]) -> bool:
        if words[:1] == ["!"]:
            return not self._evaluate(words[1:])
        if "&&" in words:
            return all(self._holds(word) for word in words if word != "&&")
        return any(self._holds(word) for word in words if word not in ("||", "target"))

    def _holds(self, selector: str) -> bool:
        if (words := _split_list(selector)) != [selector]:
            return self._evaluate(words)
        machine = platform.machine()
        if selector.count("-") >= 2:
            return fnmatch.fnmatch(f"{machine}-pc-linux-gnu", selector)
        if selector == "c" or selector.startswith("c++"):
            is_current = not re.search(r"_only$|_down$|\+\+2\d", selector)
            return self._language == selector.rstrip("0123456789") and is_current
        if feature := re.fullmatch(r"(s+e[\d_]*?|avx\w*?|fma)(?:_runtime)?", selector):
            return feature[1] in list_processor_features()
        if selector == "lp64":
            return sys.maxsize > 1 << 32
        if _ON_X86_64.fullmatch(selector):
            return machine == "x86_64"
        if _ALWAYS.fullmatch(selector) or _NEVER.fullmatch(selector):
            return _ALWAYS.fullmatch(selector) is not None
        raise _NotUnderstood


def _split_list(text: str) -> list[str]:
    """Split a Tcl list into its words, each without its quotes or braces."""
    found = list(_TCL_TOKEN.finditer(text))
    tokens = [token[0] for token in found]
    words, index = [], 0
    while index < len(tokens):
        token = tokens[index]
        if token == "{":
            closer = find_closer(tokens, index, "{}")
            if closer == len(tokens):
                raise _NotUnderstood
            words.append(text[found[index].end() : found[closer].start()].strip())
            index = closer
        else:
            bare = token[1:-1] if token.startswith('"') else token
            words.append(re.sub(r"\\(.)", lambda m: _TCL_ESCAPES.get(m[1], m[1]), bare))
        index += 1
    return words
