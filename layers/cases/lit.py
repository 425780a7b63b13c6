"""Read a test of LLVM's lit: its `RUN` lines, its conditions and its expected errors.

A `RUN` line is matched against the usual forms of LLVM's OpenMP tests. It never reaches a shell.
"""

from __future__ import annotations

import platform
import re
from collections.abc import Iterator, Sequence
from pathlib import Path

from msgspec.structs import replace

from layers.cases import LANGUAGE_BY_SUFFIX
from layers.cases.conditions import is_true
from layers.cases.flags import sort_flags
from layers.cases.lit_commands import (
    Command,
    NotUnderstood,
    read_output_check,
    split_pipelines,
    strip_prefixes,
)
from layers.cases.scripts import Condition, OutputCheck, Script, ScriptedRun, ScriptLine
from layers.cases.verify_comments import read_expected_errors
from layers.errors import UsageError

_KEYWORD = re.compile(
    r"(?m)^[ \t]*(?://+|/?\*+|!+|[cC])[ \t]*(RUN|REQUIRES|UNSUPPORTED|XFAIL|(?:RE)?DEFINE):"
    r"[ \t]*(.*?)[ \t]*(?:\*/)?[ \t]*$"
)
# Such as `%libomp-cxx-compile-and-run` and `%libomptarget-compilexx-run-and-check-generic`.
_RUNTIME_TEST = re.compile(
    r"%libomp(?:target)?-(?P<dialect>cxx(?P<standard>\d\d)?-|c99-|irbuilder-)?"
    r"(?P<compile>compile(?P<variant>(?:xx|opt|-fortran)*))?"
    r"(?P<run>(?:-and-|-)?run(?P<fail>-fail)?)?(?P<check>-and-check)?(?:-(?P<target>.+))?"
)
_COMPILER = re.compile(r"%?\{?(?:clang|flang|gcc|cc|cxx|fc|g)(xx|XX|\+\+)?(_[cf]c1)?\}?")
_ONLY_ANALYSES = re.compile(r"-fsyntax-only|-ast-(?:print|dump).*|-fdebug-(?:unparse|dump).*")
_ONLY_COMPILES = re.compile(r"-c|-S|-emit-(?:llvm.*|obj|hlfir|fir)")
_OTHER_PRODUCTS = re.compile(r"-E|-shared|-\w+-pch|-fopenmp-is-.*|-fno-openmp|-Xclang|-mllvm|-###")
# What Clang's driver turns on by itself, and what only shapes its output.
_IMPLIED = re.compile(
    r"%(?:openmp_)?flags(?:-use-compiler-omp-h)?|%s|-f(?:cxx-)?exceptions|-ferror-limit=\d+"
    r"|-fopenmp-targets=.*|-disable-llvm-passes|-disable-O0-optnone|-debug-info-kind=.*|-Xclang=.*"
)
_CONFIGURATIONS = ("lit.cfg", "lit.cfg.py")


def read_lit(text: str, path: Path) -> list[Script]:
    """Read one script for each way in which the test is built, or none if it is no lit test."""
    lines = list(_read_keywords(text))
    reader = _RunLines(text, path)
    commands = [line for keyword, line in lines if keyword == "RUN"]
    if any("%" in line.text for line in commands):
        for line in commands:
            reader.read(line)
    elif errors := read_expected_errors(text, ("expected",))[0]:
        reader.builds.append(Script("clang", "analyse", errors=errors))
    else:
        return []
    reader.unread += (line for keyword, line in lines if keyword.endswith("DEFINE"))
    conditions = [
        found for keyword, line in lines for found in _read_conditions(keyword, line, path)
    ]
    if not reader.builds:
        conditions.append(Condition("unread", "*", (reader.unread or commands)[0]))
    return [
        replace(
            build,
            # An unread line is likely to run what was linked, so linking alone must not pass.
            goal="run" if build.goal == "link" and reader.unread else build.goal,
            conditions=tuple(conditions),
            unread=(*reader.unread, *build.unread),
        )
        for build in reader.builds or [Script("clang")]
    ]


class _RunLines:
    def __init__(self, text: str, path: Path):
        self._text, self._path = text, path
        self._language = LANGUAGE_BY_SUFFIX[path.suffix]
        self.builds: list[Script] = []
        self.unread: list[ScriptLine] = []
        self._outputs: dict[str, int] = {}  # For each executable's name, the build that wrote it.

    def read(self, line: ScriptLine) -> None:
        try:
            for pipeline in split_pipelines(line.text.partition(": ")[2], self._path):
                self._read_pipeline(pipeline, line.line)
        except NotUnderstood:
            self.unread.append(line)

    def _read_pipeline(self, pipeline: Sequence[Command], line: int) -> None:
        first, *filters = pipeline
        (name, *words), run = strip_prefixes(first.words, line)
        runtime_test = _RUNTIME_TEST.fullmatch(name)
        if runtime_test and (runtime_test["compile"] or runtime_test["run"]):
            self._read_runtime_test(runtime_test, words, run, pipeline)
        elif (compiler := _COMPILER.fullmatch(name)) and "%s" in words:
            if run.fails and "-verify" not in " ".join(words):
                raise NotUnderstood
            language = ["-x", "c++"] if compiler[1] else []
            self._add_build([*language, *words], is_front_end=bool(compiler[2]))
            if filters:  # They check this compiler's own spelling of its output.
                raise NotUnderstood
        else:
            self._add_run(name, replace(run, arguments=tuple(words)), pipeline)

    def _read_runtime_test(
        self, name: re.Match[str], words: list[str], run: ScriptedRun, pipeline: Sequence[Command]
    ) -> None:
        target = name["target"] or "generic"
        if target != "generic" and not target.startswith(f"{platform.machine()}-"):
            if re.fullmatch(r"\w+-\w+-[\w-]+", target):  # lit too skips another target's lines.
                return
            raise NotUnderstood
        if name["compile"]:
            variant = (name["dialect"] or "") + name["variant"]
            flags = ["-x", "c++"] if "xx" in variant else []
            flags += [f"-std=c++{name['standard']}"] if name["standard"] else []
            flags += ["-O3"] if "opt" in variant else []
            flags += ["-fopenmp-enable-irbuilder"] if "irbuilder" in variant else []
            flags += [f"-I{folder}" for folder in _list_suite_folders(self._path)]
            self._add_build([*flags, *([] if name["run"] else words), "-o", "%t"])
        if name["run"]:
            check = OutputCheck(self._path) if name["check"] else None
            fails = run.fails or bool(name["fail"])
            run = replace(run, arguments=tuple(words), fails=fails, output=check)
            self._add_run("%t", run, pipeline)
        elif pipeline[1:]:
            raise NotUnderstood

    def _add_run(self, executable: str, run: ScriptedRun, pipeline: Sequence[Command]) -> None:
        index = self._outputs.get(executable.removeprefix("./"))
        texts = (*run.arguments, *(value or "" for _, value in run.env))
        if index is None or any(re.search(r"%[tT]\b", text) for text in texts):
            raise NotUnderstood
        build = self.builds[index]
        try:
            run = replace(run, output=run.output or read_output_check(pipeline, self._path))
        finally:  # If only its output's check isn't understood, the run must still succeed.
            self.builds[index] = replace(build, goal="run", runs=(*build.runs, run))

    def _add_build(self, words: list[str], *, is_front_end: bool = False) -> None:
        output = words[words.index("-o") + 1] if "-o" in words[:-1] else "a.out"
        self._outputs.pop(output, None)  # If this build isn't understood, neither are its runs.
        build = self._read_build(words, is_front_end=is_front_end)
        same = (replace(other, goal=build.goal, runs=()) == build for other in self.builds)
        index = next((i for i, is_same in enumerate(same) if is_same), len(self.builds))
        if index == len(self.builds):
            self.builds.append(build)
        if build.goal == "link":
            self._outputs[output] = index

    def _read_build(self, words: list[str], *, is_front_end: bool) -> Script:
        family = "flang" if self._language == "fortran" else "clang"
        script = Script(family, "analyse" if is_front_end else "link")
        flags: list[str] = []
        prefixes: list[str] = []
        rest = iter(_drop_front_end_marks(words))
        for word in rest:
            if word in ("-o", "-ferror-limit", "-triple", "-x"):
                script = _apply_option(script, word, next(rest, ""))
            elif word in ("-D", "-U", "-I", "-L", "-isystem", "-include"):
                flags += [word, next(rest, "")]
            elif word.partition("=")[0] == "-verify":
                prefixes += (word.partition("=")[2] or "expected").split(",")
            elif _ONLY_ANALYSES.fullmatch(word):
                script = replace(script, goal="analyse")
            elif _ONLY_COMPILES.fullmatch(word):
                script = replace(script, goal="compile")
            elif Path(word).is_absolute() and Path(word).is_file():
                script = replace(script, sources=(*script.sources, Path(word)))
            elif not _IMPLIED.fullmatch(word):
                if _OTHER_PRODUCTS.fullmatch(word) or not word.startswith("-"):
                    raise NotUnderstood
                flags.append(word)
        portable, home = sort_flags(flags, self._path.parent, self._language)
        versions = [flag for flag in home if flag.startswith("-fopenmp-version=")]
        lacks_openmp = is_front_end and "-fopenmp" not in words
        if lacks_openmp or "%" in " ".join(flags) or (is_front_end and len(home) > len(versions)):
            raise NotUnderstood
        if prefixes:
            errors, unread = read_expected_errors(self._text, prefixes)
            script = replace(script, errors=errors, unread=unread)
            # Its errors are those of Clang's default version, whatever its directives need.
            home += ("-fopenmp-version=51",) if errors and not versions else ()
        label = " ".join(
            word for word in words if re.match(r"-[DUO]|-std|-verify=|-fopenmp-v", word)
        )
        return replace(script, flags=portable, home_flags=home, label=label)


def _apply_option(script: Script, option: str, value: str) -> Script:
    if option == "-x" and value in ("c", "c++"):
        return replace(script, language="c" if value == "c" else "c++")
    if option == "-x" or (option == "-triple" and not value.startswith(("%", platform.machine()))):
        raise NotUnderstood
    return script


def _drop_front_end_marks(words: list[str]) -> Iterator[str]:
    """Drop each `-Xclang` that passes on `-verify`."""
    for word, following in zip(words, [*words[1:], ""], strict=True):
        if word != "-Xclang" or not following.startswith("-verify"):
            yield word


def _read_keywords(text: str) -> Iterator[tuple[str, ScriptLine]]:
    """Yield each of lit's lines, joined with the lines that continue it."""
    start, joined = 0, ""
    for found in _KEYWORD.finditer(text):
        keyword, words = found.groups()
        if not joined:
            start, joined = text.count("\n", 0, found.start()) + 1, f"{keyword}:"
        joined += " " + words.removesuffix("\\").strip()
        if not words.endswith("\\"):
            yield keyword, ScriptLine(start, joined)
            joined = ""


def _read_conditions(keyword: str, line: ScriptLine, path: Path) -> Iterator[Condition]:
    kinds = {
        "REQUIRES": Condition("requires", "", line),
        "UNSUPPORTED": Condition("unsupported", "", line),
        "XFAIL": Condition("xfail", "", line),
    }
    expressions = line.text.partition(":")[2].split(",") if keyword in kinds else ()
    for expression in filter(None, map(str.strip, expressions)):
        try:
            is_true(expression, ())
        except (ValueError, re.error):
            message = f"this {keyword} line is not in lit's language: {expression}"
            raise UsageError(message, path, line.line) from None
        yield replace(kinds[keyword], expression=expression)


def _list_suite_folders(path: Path) -> list[Path]:
    """List the folders from the test's own up to its suite's root, where shared headers are."""
    for depth, folder in enumerate(path.parents):
        if any((folder / name).is_file() for name in _CONFIGURATIONS):
            return list(path.parents[1 : depth + 1])
    return []
