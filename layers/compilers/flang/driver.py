"""Which Flang is under test, and how it is run."""

from __future__ import annotations

import re
import shlex
from collections.abc import Sequence
from pathlib import Path
from typing import ClassVar

from layers.cases import Language, Program
from layers.cases.fortran_modules import list_module_files
from layers.compilers.llvm_driver import LlvmDriver
from layers.errors import NoEvidence
from layers.execution.invocation import invoke
from layers.toolchains import Tool
from layers.toolchains.llvm import Llvm
from layers.toolchains.native import Recipe, write_flang_recipe

# Without the second, operands are printed as they are after folding.
UNPARSE = ("-fdebug-unparse", "-fno-analyzed-objects-for-unparse")


class Flang(LlvmDriver):
    layers = ("parser", "ast", "semantic", "cpu")
    default_command = "flang"
    readers = "layers.compilers.flang"
    toolchain = "flang-22"
    families: ClassVar[dict[Language, str]] = {"fortran": "flang"}

    def write_recipe(self, llvm: Llvm | None, language: Language) -> Recipe:
        return write_flang_recipe(llvm)

    def preprocessor(self, language: Language) -> Tool:
        """The system's C compiler, with the macros by which a source recognises Flang."""
        tool = super().preprocessor(language)
        macros = ("-U__GNUC__", "-D__flang__=1", f"-D__flang_major__={self.major or 0}")
        return Tool((*tool.argv, *macros), tool.env) if language == "fortran" else tool


def find_front_end(flang: Flang, flags: Sequence[str], suffix: str) -> Tool:
    """The front end's command for these flags and this kind of file, without an action or a file.

    The driver can't be told to print a dump, and the front end takes other flags than it does.
    """

    def ask_driver() -> Tool:
        with flang.workspace.scratch_folder() as folder:
            (folder / f"empty{suffix}").touch()
            arguments = [*flags, "-Qunused-arguments", "-fsyntax-only", "-###", f"empty{suffix}"]
            ran = invoke(flang.front_end, arguments, folder, flang.workspace.timeout)
        if not (line := re.search(r'(?m)^ ".*" "-fc1" .*', ran.err)):
            raise NoEvidence("the compiler named no front end for -###", (), ran.transcript())
        words = (word for word in shlex.split(line[0])[:-1] if word != "-fsyntax-only")
        return Tool(tuple(words), flang.front_end.env)

    return flang.workspace.once(("flang front end", flang.tool.argv, flags, suffix), ask_driver)


def run_front_end(flang: Flang, program: Program, *action: str) -> str:
    """Run Flang on a program's file, with the modules of its other files, and return the output."""
    flags = (*flang.fit_openmp_flags(program), "-w", *program.flags)

    def run(file: Path, folder: Path, *options: str) -> str:
        tool = find_front_end(flang, flags, file.suffix)
        return invoke(tool, [*options, file], folder, flang.workspace.timeout).out

    with flang.workspace.scratch_folder() as folder:
        for file in list_module_files(program):
            run(file, folder, "-fsyntax-only")
        return run(program.path, folder, *action)
