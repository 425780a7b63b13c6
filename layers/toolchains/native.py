"""How a compiler that makes executables builds a program, and the recipes of those we know.

A build is the compiler's command, then the recipe's `lenient` and `openmp` flags, a device's flags,
the case's own flags, the files, and last the libraries.
"""

from __future__ import annotations

import platform
from collections.abc import Iterable, Sequence

from msgspec import Struct

from layers.cases import Language
from layers.toolchains import Tool
from layers.toolchains.gcc import GccInstall
from layers.toolchains.llvm import Llvm

HOST_TRIPLE = f"{platform.machine()}-pc-linux-gnu"
# Otherwise a failed offload silently runs on the host.
OFFLOAD_ENV = {"OMP_TARGET_OFFLOAD": "mandatory"}
# Old C that Clang 16 and GCC 14 began to refuse. It says nothing about OpenMP.
OLD_C_FLAGS = tuple(
    f"-Wno-error={name}"
    for name in (
        *("implicit-function-declaration", "implicit-int", "int-conversion"),
        *("incompatible-pointer-types", "return-type"),
    )
)
OLD_CLANG_FLAGS = ("-Wno-error=incompatible-function-pointer-types", "-Wno-error=register")
# What lowered Fortran needs and Flang allows anyway: the runtime's names, one routine called with
# several types, and a stack of its own for each thread.
_LOWERED_FORTRAN_FLAGS = (
    "-fallow-leading-underscore",
    "-fallow-argument-mismatch",
    "-fcray-pointer",
    "-frecursive",
)
_FAMILY_BY_RUNTIME = {"libomp": "clang", "libgomp": "gcc"}
# Programs expect these without asking. Compilers call libatomic for types such as long double.
_USUAL_LIBRARIES = ("-Wl,--as-needed", "-lm", "-latomic")


class Device(Struct, frozen=True):
    """A place for target regions that has memory of its own."""

    flags: tuple[str, ...]
    env: dict[str, str] = {}  # What a program built for it needs in order to run.
    observed: bool = False  # Launches go through libomptarget, where the observer sees them.


class Recipe(Struct, frozen=True):
    """The flags with which one compiler builds programs of one language."""

    openmp: tuple[str, ...] = ("-fopenmp",)
    lenient: tuple[str, ...] = ()  # For old habits that have nothing to do with OpenMP.
    libraries: tuple[str, ...] = ()
    # In place of `openmp`, and after the files: ignore the directives, but link the runtime.
    serial: tuple[str, ...] | None = None
    # `host` needs no GPU. Without it, target regions share the host's memory.
    devices: dict[str, Device] = {}
    # The languages that its driver also compiles, with the libraries that such a file needs.
    other_languages: dict[Language, tuple[str, ...]] = {}
    for_lowered: tuple[str, ...] = ()  # As the back end of a source-to-source compiler.
    sanitizes_bitcode: bool = False  # Its driver lacks `-fsanitize=thread`, but it writes bitcode.

    def list_libraries(self, languages: Iterable[Language]) -> list[str]:
        """The libraries of a program whose files are in these languages."""
        others = (self.other_languages.get(language, ()) for language in sorted(set(languages)))
        return [*(library for libraries in others for library in libraries), *self.libraries]


class NativeCompiler(Struct, frozen=True):
    """One language of a compiler that makes executables itself."""

    tool: Tool  # With its configured flags, but without `-fopenmp`.
    runtime: str  # `libomp`, `libgomp`, or the name of another.
    llvm: Llvm | None = None  # The install that has its runtimes, if it uses LLVM's.
    name: str = ""  # With its release: `gcc-12`.
    family: str = ""
    recipe: Recipe | None = None

    @property
    def vote(self) -> str:
        """Its family. Releases of one compiler share their faults, and so one vote."""
        return self.family or _FAMILY_BY_RUNTIME.get(self.runtime, self.runtime)

    @property
    def build(self) -> Recipe:
        """Its recipe, or else that of the usual C compiler of its runtime."""
        if self.recipe:
            return self.recipe
        return write_gcc_recipe("c") if self.runtime == "libgomp" else write_clang_recipe(self.llvm)


def write_clang_recipe(llvm: Llvm | None, language: Language = "c") -> Recipe:
    """Clang's recipe. An unknown install, as behind a wrapper, is taken to have libomptarget."""
    folders = _list_library_flags(llvm)
    host = Device((f"-fopenmp-targets={HOST_TRIPLE}",), OFFLOAD_ENV, observed=True)
    libraries: dict[Language, tuple[str, ...]] = {"c": (), "c++": ("-lstdc++",)}
    return Recipe(
        openmp=("-fopenmp", *folders),
        lenient=("-w", *OLD_C_FLAGS, *OLD_CLANG_FLAGS, "-fno-crash-diagnostics"),
        libraries=(*libraries.pop(language), *_USUAL_LIBRARIES),
        serial=("-fno-openmp", *folders, "-lomp"),
        devices={"host": host} if not llvm or llvm.has_runtimes else {},
        other_languages=libraries,
    )


def list_lenient_gcc_flags(language: Language, command: Sequence[str] = ()) -> tuple[str, ...]:
    """GCC's flags for old code. C is C17 unless the command chooses: C23 refuses much old C."""
    if language != "c":
        return ("-ffree-line-length-none",) if language == "fortran" else ()
    is_chosen = any(word.startswith(("-std=", "-ansi")) for word in command)
    return OLD_C_FLAGS if is_chosen else ("-std=gnu17", *OLD_C_FLAGS)


def write_gcc_recipe(language: Language, command: Sequence[str] = ()) -> Recipe:
    libraries: dict[Language, tuple[str, ...]] = {
        "c": (),
        "c++": ("-lstdc++",),
        "fortran": ("-lgfortran",),
    }
    return Recipe(
        # Without the caret, gfortran too gives each error on one line.
        lenient=("-w", "-fno-diagnostics-show-caret", *list_lenient_gcc_flags(language, command)),
        libraries=(*libraries.pop(language), *_USUAL_LIBRARIES),
        serial=("-fno-openmp", "-lgomp"),
        other_languages=libraries,
        for_lowered=_LOWERED_FORTRAN_FLAGS if language == "fortran" else (),
    )


def write_flang_recipe(llvm: Llvm | None) -> Recipe:
    """Flang's recipe. It has no host device: its code for one needs a GPU's runtime."""
    folders = _list_library_flags(llvm)
    return Recipe(
        openmp=("-fopenmp", *folders),
        lenient=("-w",),
        libraries=_USUAL_LIBRARIES,
        serial=(*folders, "-lomp"),
        sanitizes_bitcode=True,
    )


def find_newest_openmp(llvm_major: int | None) -> str:
    """The newest version that a release of Clang or Flang has a `-fopenmp-version` for."""
    return "6.0" if (llvm_major or 0) >= 21 else "5.2"


def clang_of(llvm: Llvm, openmp: str | None = None, language: Language = "c") -> NativeCompiler:
    """An install's Clang, at its newest OpenMP or at `openmp`."""
    tool = Tool((*llvm.clang.argv, _spell_version(llvm, openmp)), llvm.env)
    recipe = write_clang_recipe(llvm, language)
    return NativeCompiler(tool, "libomp", llvm, f"clang-{llvm.major}", "clang", recipe)


def flang_of(llvm: Llvm, openmp: str | None = None) -> NativeCompiler | None:
    """An install's Flang, if it has one, at its newest OpenMP or at `openmp`."""
    if not llvm.flang:
        return None
    tool = Tool((*llvm.flang.argv, _spell_version(llvm, openmp)), llvm.env)
    recipe = write_flang_recipe(llvm)
    return NativeCompiler(tool, "libomp", llvm, f"flang-{llvm.major}", "flang", recipe)


def gcc_of(install: GccInstall, language: Language = "c") -> NativeCompiler:
    recipe = write_gcc_recipe(language)
    return NativeCompiler(install.tool, "libgomp", None, install.name, "gcc", recipe)


def _spell_version(llvm: Llvm, openmp: str | None) -> str:
    newest = find_newest_openmp(llvm.major)
    version = min(max(openmp or newest, "4.5"), newest)
    return f"-fopenmp-version={version.replace('.', '')}"


def _list_library_flags(llvm: Llvm | None) -> list[str]:
    return [f"-L{folder}" for folder in llvm.library_folders] if llvm else []
