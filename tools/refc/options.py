"""Read REX's command line."""

from __future__ import annotations

import difflib
import os
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field

MODES = ("parse_only", "ast_only", "analyzing", "lowering")
BEFORE_CONSTRUCTION = "pre-omp-construction"
AFTER_CONSTRUCTION = "post-omp-construction"
AFTER_LOWERING = "post-omp-lowering"
CHECKPOINTS = (BEFORE_CONSTRUCTION, AFTER_CONSTRUCTION, AFTER_LOWERING)

_MODE_FLAGS = {f"-rose:openmp:{mode}": mode for mode in MODES}
_MODE_FLAGS |= {"--rex-omp-ast-only": "ast_only", "--rex-omp-lowering": "lowering"}
_SKIPPING_FLAGS = ("-rose:skipfinalCompileStep", "--rex-omp-lowering")
_OTHER_OWN_FLAGS = ("-rose:openmp", "-rose:verbose", "-rose:output", "-rose:o")
_WITH_VALUE = (
    "-I -D -U -include -imacros -isystem -iquote -idirafter -isysroot -o -L -l -x -MF -MT -MQ"
    " -Xlinker -Xpreprocessor"
).split()
_FOR_PREPROCESSOR = (
    *("-I", "-D", "-U", "-i", "-O", "-std=", "-ansi", "-nostdinc", "-pthread", "--sysroot"),
    *("-march=", "-mavx", "-msse", "-mfma", "-ffast-math", "-funsigned-char", "-fsigned-char"),
)


class UsageError(Exception):
    pass


@dataclass
class Options:
    mode: str = "ast_only"
    inputs: list[str] = field(default_factory=list)
    output: str | None = None
    runs_back_end: bool = True
    checkpoints: tuple[str, ...] = ()
    checkpoint_folder: str = field(
        default_factory=lambda: os.environ.get("REX_AST_JSON_DIR") or "."
    )
    flags: list[str] = field(default_factory=list)  # What is not REX's own, for the back end.


def read_options(arguments: Sequence[str]) -> Options:
    options = Options()
    modes = []
    checkpoint = os.environ.get("REX_AST_JSON_CHECKPOINT", "")
    words = iter(arguments)
    for word in words:
        name, _, value = word.replace("-rose:OpenMP", "-rose:openmp").partition("=")
        if name in _SKIPPING_FLAGS:
            options.runs_back_end = False
        if name in _MODE_FLAGS:
            modes.append(_MODE_FLAGS[name])
        elif name in ("-rose:output", "-rose:o"):
            options.output = value or _take_value(word, words)
        elif name == "-rose:verbose":
            if not value:
                _take_value(word, words)
        elif name == "-rex:ast-json-checkpoint":
            checkpoint = value
        elif name == "-rex:ast-json-dir":
            options.checkpoint_folder = value
        elif name in ("-rose:openmp", "-fopenmp", *_SKIPPING_FLAGS):
            pass
        elif name.startswith(("-rose:", "-rex:", "--rex-")):
            close = difflib.get_close_matches(
                name, [*_MODE_FLAGS, *_SKIPPING_FLAGS, *_OTHER_OWN_FLAGS]
            )
            hint = f"; did you mean '{close[0]}'?" if close else ""
            raise UsageError(f"unknown option '{word}'{hint}")
        elif word in _WITH_VALUE:
            options.flags += [word, _take_value(word, words)]
        else:
            (options.flags if word.startswith("-") else options.inputs).append(word)
    options.mode = max(modes, key=MODES.index, default=options.mode)
    if checkpoint not in ("", "all", *CHECKPOINTS):
        raise UsageError(f"unknown checkpoint '{checkpoint}'; choose all, {', '.join(CHECKPOINTS)}")
    options.checkpoints = tuple(name for name in CHECKPOINTS if checkpoint in (name, "all"))
    return options


def _take_value(flag: str, words: Iterator[str]) -> str:
    if (value := next(words, None)) is None:
        raise UsageError(f"'{flag}' needs a value")
    return value


def select_preprocessor_flags(flags: Sequence[str]) -> list[str]:
    """Keep the flags that decide which text is compiled."""
    kept: list[str] = []
    words = iter(flags)
    for word in words:
        group = [word, next(words, "")] if word in _WITH_VALUE else [word]
        if word.startswith(_FOR_PREPROCESSOR):
            kept += group
    return kept
