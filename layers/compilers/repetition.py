"""Ask a compiler something that it has answered before in this run."""

from __future__ import annotations

import copy
import re

from layers.cases import Program
from layers.compilers import Compiler
from layers.workspace import Workspace


def translate_twice(compiler: Compiler, program: Program) -> tuple[dict[str, str], dict[str, str]]:
    """The files of two runs, by name. Each has a folder of its own, so that name is masked."""
    with compiler.workspace.scratch_folder() as folder:
        forgetful = copy.copy(compiler)
        forgetful.workspace = Workspace(folder, compiler.workspace.timeout)
        runs = compiler.translate(program), forgetful.translate(program)
    scratch = re.compile(re.escape(str(compiler.workspace.root)) + r"(?:/layers-\w+)*")
    first, second = ({n: scratch.sub("…", text) for n, text in run.files.items()} for run in runs)
    return first, second
