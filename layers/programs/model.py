"""Read a preprocessed program into a `Model`, with the reader of its language."""

from __future__ import annotations

import functools
import hashlib
from collections.abc import Callable, Iterator
from contextlib import contextmanager

from layers.errors import UsageError
from layers.openmp.constructs import Construct, Model, Variable
from layers.programs.source import Source

__all__ = ["Construct", "Model", "Variable", "keeping_models", "locate_templated", "read_model"]

MAX_DIRECTIVES = 10_000
MAX_CHARACTERS = 8 << 20  # Of preprocessed text outside system headers.

Keeper = Callable[[tuple[object, ...], Callable[[], Model]], Model]

_keepers: list[Keeper] = []


@functools.lru_cache(maxsize=16)
def read_model(source: Source) -> Model:
    """Read a preprocessed program. Raises `UsageError` only if it exceeds a limit."""
    if len(source.directives) > MAX_DIRECTIVES:
        raise UsageError(f"it has more directives than the limit of {MAX_DIRECTIVES}", source.path)
    if sum(len(part.text) for part in source.segments if not part.system) > MAX_CHARACTERS:
        message = f"its preprocessed text is larger than the limit of {MAX_CHARACTERS >> 20} MiB"
        raise UsageError(message, source.path)
    if source.language == "c":  # Reading C is quicker than storing it.
        from layers.programs.c_model import read_c_model

        return read_c_model(source)
    if not _keepers:
        return _read_with_front_end(source)
    digest = hashlib.sha256(ascii(source).encode()).hexdigest()
    return _keepers[-1](("model", digest), functools.partial(_read_with_front_end, source))


def locate_templated(source: Source) -> set[tuple[str, int]]:
    """The file and the line of each directive that stands in a template."""
    constructs = read_model(source).constructs if source.language == "c++" else ()
    return {(construct.file, construct.line) for construct in constructs if construct.in_template}


@contextmanager
def keeping_models(keep: Keeper) -> Iterator[None]:
    """Let `keep` spare the front ends, which take up to seconds for a file."""
    _keepers.append(keep)
    try:
        yield
    finally:
        _keepers.pop()


def _read_with_front_end(source: Source) -> Model:
    if source.language == "fortran":
        from layers.programs.fortran_model import read_fortran_model

        return read_fortran_model(source)
    from layers.programs.cpp_model import read_cpp_model

    return read_cpp_model(source)
