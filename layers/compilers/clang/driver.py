"""Which Clang is under test, and how it is run."""

from __future__ import annotations

from functools import cached_property
from pathlib import Path
from typing import TYPE_CHECKING, ClassVar, cast

from layers.cases import Language, Program
from layers.compilers.llvm_driver import LlvmDriver
from layers.execution.invocation import invoke
from layers.toolchains import Tool
from layers.toolchains.llvm import MANAGED_VERSIONS, Llvm, list_installs
from layers.toolchains.native import OLD_C_FLAGS, OLD_CLANG_FLAGS, Recipe, write_clang_recipe

if TYPE_CHECKING:
    from layers.evidence.offload import OffloadModel


class Clang(LlvmDriver):
    default_command = "clang"
    readers = "layers.compilers.clang"
    toolchain = f"llvm-{MANAGED_VERSIONS[0]}"
    families: ClassVar[dict[Language, str]] = {"c": "clang", "c++": "clang"}
    # Every error, each on one plain line, and no reproducer after a crash.
    quiet_flags = (
        "-ferror-limit=0",
        "-fno-caret-diagnostics",
        "-fno-color-diagnostics",
        "-fno-crash-diagnostics",
        "-Qunused-arguments",
    )
    lenient_flags = (*OLD_C_FLAGS, *OLD_CLANG_FLAGS)

    def model_offload(self, program: Program) -> OffloadModel:
        return cast("OffloadModel", self.call_reader("offload:model_offload", program))

    def write_recipe(self, llvm: Llvm | None, language: Language) -> Recipe:
        return write_clang_recipe(llvm, "c++" if language == "c++" else "c")

    def preprocessor(self, language: Language) -> Tool:
        """Clang itself, or its twin if it is wrapped: a wrapper can't vouch for the source."""
        tool = self.tool if self.llvm else self._plain_twin
        if not tool:
            return super().preprocessor(language)
        return Tool((*tool.argv, *self.openmp_flags, *self.lenient_flags), tool.env)

    @cached_property
    def _plain_twin(self) -> Tool | None:
        """An installed Clang of the same release, which has the same macros and headers."""
        flags = self.settings.preprocessor_flags
        twins = (install.clang for install in list_installs() if install.major == self.major)
        return next((Tool((*twin.argv, *flags), twin.env) for twin in twins), None)


def run_front_end(clang: Clang, program: Program, folder: Path, *options: str | Path) -> str:
    """Run Clang with a program's flags and `options`, and return what it printed."""
    flags = (*clang.fit_openmp_flags(program), *clang.quiet_flags, *clang.lenient_flags, "-w")
    arguments = [*flags, *program.flags, *options]
    return invoke(clang.front_end, arguments, folder, clang.workspace.timeout).out


def list_host_ir_flags(clang: Clang, program: Program, folder: Path) -> tuple[str, ...]:
    """The flags that print the host's unoptimised IR, with the host as a device of its own."""

    def ask_triple() -> str:
        return run_front_end(clang, program, folder, "-print-target-triple").strip()

    triple = clang.workspace.once(("triple", clang.tool.argv), ask_triple)
    return f"-fopenmp-targets={triple}", "--offload-host-only", "-S", "-emit-llvm", "-O0"
