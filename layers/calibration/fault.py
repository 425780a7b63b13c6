"""A fault, and the ways to make one."""

from __future__ import annotations

import re
from collections.abc import Callable
from fnmatch import fnmatch
from typing import Any, Literal, TypeVar

from msgspec import Struct
from msgspec.structs import replace

from layers.evidence.generated import GeneratedFiles

Stage = Literal["parser", "ast", "semantic", "lowering"]
Replacement = str | Callable[[re.Match[str]], str]
Evidence = TypeVar("Evidence")


def _keep(evidence: Evidence) -> Evidence:
    return evidence


class Fault(Struct, frozen=True):
    name: str
    expected_layer: str  # The cheapest that could see it.
    stage: Stage
    # Changes a directive's text as it enters the stage. Later stages inherit the mistake.
    misread: Callable[[str], str] = _keep
    # Changes the stage's evidence as it leaves: a `Tree`, `Facts` or `GeneratedFiles`. The parser's
    # is a pair of a directive's text and its `Reprint` or failure.
    spoil: Callable[[Any], Any] = _keep
    code: str = ""  # If given, only a finding with this code counts as a catch.

    @property
    def spoils(self) -> bool:
        return self.spoil is not _keep


def misreading(name: str, layer: str, stage: Stage, pattern: str, new: Replacement) -> Fault:
    return Fault(name, layer, stage, misread=lambda text: re.sub(pattern, new, text, count=1))


def editing(
    name: str, layer: str, files: str, pattern: str, new: Replacement, count: int = 0
) -> Fault:
    """Edit the generated files whose names match the glob `files`."""

    def edit(generated: GeneratedFiles) -> GeneratedFiles:
        edited = {
            file: re.sub(pattern, new, text, count=count)
            for file, text in generated.files.items()
            if fnmatch(file, files)
        }
        return replace(generated, files=generated.files | edited)

    return Fault(name, layer, "lowering", spoil=edit)


# Globs for `editing`.
HOST = "rose_*"
DEVICE = "rex_lib_*.cu"
