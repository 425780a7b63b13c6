"""The tools that the layers themselves need: a C compiler, LLVM, GCC and CUDA."""

from __future__ import annotations

import os
import shlex
import shutil
from pathlib import Path

from msgspec import Struct

from layers.errors import Unavailable

COMPLETE_MARK = ".complete"  # In a managed folder from conda-forge, once all of it is there.


class Tool(Struct, frozen=True):
    """The start of a command line, and the environment that it needs."""

    argv: tuple[str, ...]
    env: dict[str, str] = {}


def managed_folder() -> Path:
    """Where `layers toolchain install` unpacks. Moving the result cache doesn't move it."""
    if chosen := os.environ.get("LAYERS_TOOLCHAIN_DIR"):
        return Path(chosen).absolute()
    import platformdirs

    return platformdirs.user_cache_path("layers") / "toolchains"


def list_managed_majors(family: str) -> list[int]:
    """The releases that have a folder such as `gcc-15` in the managed folder, oldest first."""
    numbers = (path.name.partition("-")[2] for path in managed_folder().glob(f"{family}-*"))
    return sorted(int(number) for number in numbers if number.isdigit())


def find_c_compiler() -> Tool:
    """The system's C compiler, which preprocesses cases for the checks."""
    for choice in (os.environ.get("CC", ""), "cc", "gcc", "clang"):
        words = shlex.split(choice)
        if words and (program := shutil.which(words[0])):
            return Tool((str(Path(program).absolute()), *words[1:]))
    raise Unavailable("no C compiler was found", "apt-get install gcc")
