"""Read `layers: key = value` comments. The engine owns a few keys; each layer declares its own."""

from __future__ import annotations

import re
import shlex
from collections.abc import Collection
from pathlib import Path

from layers.cases import Annotation, Language
from layers.errors import UsageError, suggest
from layers.invisible import drop_zero_width

ENGINE_KEYS = frozenset({"format", "flags", "sources", "openmp", "up-to"})

_C_COMMENT = re.compile(
    r"""//(?P<line>[^\n]*)|/\*(?P<block>.*?)\*/|"(?:\\.|[^"\\\n])*"|'(?:\\.|[^'\\\n])*'""", re.S
)
_FORTRAN_COMMENT = re.compile(r"""!(?!\$)(?P<line>[^\n]*)|"[^"\n]*"|'[^'\n]*'""")
_ANNOTATION = re.compile(r"[\s*/!]*((?i:layers?))\s*:\s*([\w-]+)\s*(=?)\s*(.*?)\s*")


def read_annotations(
    text: str, path: Path, language: Language, keys: Collection[str]
) -> list[Annotation]:
    if "layer" not in text.lower():
        return []
    annotations = []
    line, counted = 1, 0
    for comment in (_FORTRAN_COMMENT if language == "fortran" else _C_COMMENT).finditer(text):
        if not comment.lastgroup:
            continue
        line += text.count("\n", counted, comment.start())
        counted = comment.start()
        for number, words in enumerate(comment[comment.lastgroup].split("\n"), line):
            if not (match := _ANNOTATION.fullmatch(drop_zero_width(words))):
                continue
            marker, key, equals, value = match.groups()
            if marker == "layers" and equals:
                if key not in keys:
                    raise UsageError(f"unknown key '{key}'; {suggest(key, keys)}", path, number)
                annotations.append(_validate(Annotation(key, value, path, number)))
            elif key in keys:  # Otherwise it is prose about some other kind of layer.
                raise UsageError(f"write this as 'layers: {key} = …'", path, number)
    return annotations


def _validate(annotation: Annotation) -> Annotation:
    key, value = annotation.key, annotation.value
    problem = None
    if not value:
        problem = f"'{key}' has no value"
    elif key == "format" and value != "1":
        problem = f"case format {value} is unknown to this release, which reads 1"
    elif key == "openmp" and not re.fullmatch(r"\d\.\d", value):
        problem = f"'openmp' takes a version such as 5.1, not '{value}'"
    elif key in ("flags", "sources", "args", "env"):
        try:
            shlex.split(value)
        except ValueError as error:
            problem = f"can't split '{key}' into words: {error}"
    if problem:
        raise UsageError(problem, annotation.file, annotation.line)
    return annotation
