"""Build for ThreadSanitizer with a Flang, whose driver has no `-fsanitize=thread`.

Each file is compiled to bitcode, and LLVM's `opt` runs the passes that Clang would.
"""

from __future__ import annotations

from pathlib import Path

from layers import process
from layers.cases import LANGUAGE_BY_SUFFIX
from layers.errors import Rejected
from layers.execution.executable import Builder
from layers.execution.invocation import invoke
from layers.execution.sanitizer import SANITIZE, SHARED_RUNTIME, find_shared_runtime
from layers.toolchains import Tool
from layers.toolchains.llvm import Llvm
from layers.toolchains.native import NativeCompiler

_PASSES = ("-passes=forceattrs,tsan-module,function(tsan)", "-force-attribute=sanitize_thread")


def open_builder(compiler: NativeCompiler, folder: Path, timeout: float) -> Builder:
    """Give a builder that takes `-fsanitize=thread`, even if the compiler's driver doesn't."""
    if compiler.build.sanitizes_bitcode and compiler.llvm:
        return _BitcodeBuilder(compiler.tool, folder, timeout, compiler.llvm)
    return Builder(compiler.tool, folder, timeout)


class _BitcodeBuilder(Builder):
    def __init__(self, tool: Tool, folder: Path, timeout: float, llvm: Llvm):
        super().__init__(tool, folder, timeout)
        self._llvm = llvm

    def run(self, *arguments: str | Path) -> process.Completed:
        """Run a command that ends in `-o FILE`, on instrumented bitcode if it asks for that."""
        if SANITIZE not in arguments:
            return super().run(*arguments)
        optimiser, runtime = self._llvm.find_tool("opt"), find_shared_runtime(self._llvm)
        if not (optimiser and runtime):
            raise Rejected(f"the LLVM in {self._llvm.prefix} lacks opt or ThreadSanitizer")
        *words, _, output = (word for word in arguments if word not in (SANITIZE, SHARED_RUNTIME))
        options = [word for word in words if isinstance(word, str)]
        for index, word in enumerate(words):
            if isinstance(word, Path) and LANGUAGE_BY_SUFFIX.get(word.suffix) == "fortran":
                words[index] = bitcode = self.folder / f"{Path(output).name}-{index}.bc"
                super().run(*options, "-c", "-emit-llvm", word, "-o", bitcode)
                invoke(optimiser, [*_PASSES, bitcode, "-o", bitcode], self.folder, self.timeout)
        # The runtime must be the first library that is loaded.
        libraries = () if "-c" in options else (runtime, f"-Wl,-rpath,{runtime.parent}")
        return super().run(*libraries, *words, "-o", output)
