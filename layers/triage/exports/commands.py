"""The plain commands that show a fault, as a compiler's maintainer would type them."""

from __future__ import annotations

import os
import re
import shlex
import shutil
from collections.abc import Sequence
from dataclasses import dataclass, field
from pathlib import Path

from layers.cases import LANGUAGE_BY_SUFFIX, Program
from layers.compilers import NativeCompiler
from layers.compilers.wrappers import is_wrapper
from layers.execution.executable import split_link_flags
from layers.execution.showing import Showing
from layers.layer import Context
from layers.run.sources import split_program
from layers.triage.exports.specimens import Specimen
from layers.triage.repro.retrial import Retrial, retry
from layers.triage.repro.shell import SEARCH_PATHS

PROGRAM = "./program"
# Flags that only make a compiler's messages easy to read.
_NEEDLESS = re.compile(
    r"-w|-Wl,--as-needed|-Wno-error=.*|-Qunused-arguments|-f(?:error-limit|max-errors)=0"
    r"|-f(?:no-)?(?:caret-|color-|crash-)?diagnostics.*"
)


@dataclass
class Commands:
    """The commands for one fault. They name the case's files as they are in its folder."""

    compile: list[list[str]] = field(default_factory=list)
    folders: dict[str, list[str]] = field(default_factory=dict)  # To go before each search path.
    compiler_env: dict[str, str] = field(default_factory=dict)
    run_env: dict[str, str] = field(default_factory=dict)
    showing: Showing | None = None  # If there is one, the last command builds `PROGRAM`.
    fails_to_build: bool = False

    @property
    def are_a_test(self) -> bool:
        """Whether they tell by themselves if the fault is there."""
        return bool(self.compile) and (self.fails_to_build or self.showing is not None)


def find_commands(specimen: Specimen, context: Context) -> Commands:
    program = specimen.case
    if not isinstance(program, Program):
        return Commands()
    retrial = retry(program, specimen.fault, context)
    commands = Commands(showing=retrial.showing, fails_to_build=retrial.fails_to_build)
    native = context.compiler.native_for(program)
    if native and specimen.fault.layer == "cpu":
        _add_build(commands, program, native, context)
    elif not retrial.showing:
        _add_last_step(commands, program, retrial, context)
    if showing := retrial.showing:
        own = {name: value for name, value in showing.env.items() if value is not None}
        commands.run_env |= {"OMP_NUM_THREADS": str(showing.threads), **own}
    return commands


def find_fixed_text(showing: Showing, program: Program) -> str | None:
    """What every right build prints, word for word, if the case allows no difference at all."""
    texts = {run.err if showing.channel == "stderr" else run.out for run in showing.right}
    if len(texts) != 1 or showing.mode.name != "exact":
        return None
    text = texts.pop()
    # Each Fortran compiler prints a real with its own number of digits.
    return None if program.language == "fortran" and re.search(r"\d\.\d", text) else text


def spell(env: dict[str, str], words: Sequence[str]) -> str:
    return shlex.join(["env", *(f"{n}={v}" for n, v in env.items()), *words] if env else words)


def _add_build(
    commands: Commands, program: Program, native: NativeCompiler, context: Context
) -> None:
    recipe, files = native.build, (*program.sources, program.path)
    directives = (
        d for file in split_program(program) for d in context.read_source(file).directives
    )
    offloads = any("target" in active.directive.name for active in directives)
    device = recipe.devices.get("host") if offloads else None
    compiling, linking = split_link_flags(program.flags)
    libraries = recipe.list_libraries(LANGUAGE_BY_SUFFIX[file.suffix] for file in files)
    flags = [flag for flag in recipe.openmp if not flag.startswith("-L")]
    flags += (*(device.flags if device else ()), *compiling)
    flags += (flag for flag in recipe.lenient if flag.startswith("-ffree"))
    words = [*flags, *(file.name for file in files), *linking, *libraries, "-o", PROGRAM]
    commands.folders["LIBRARY_PATH"] = [w[2:] for w in recipe.openmp if w.startswith("-L")]
    plain = [word for word in words if not _NEEDLESS.fullmatch(word)]
    _add_command(commands, [*native.tool.argv, *plain], native.tool.env)
    commands.run_env |= device.env if device else {}


def _add_last_step(
    commands: Commands, program: Program, retrial: Retrial, context: Context
) -> None:
    """Take the step that failed or gave the evidence, and aim it at the case and not at a copy."""
    if not retrial.steps:
        return
    step, folder = retrial.steps[-1], f"{program.path.parent}/"
    words = [word.replace(f"{step.call.cwd}/", "").removeprefix(folder) for word in step.call.argv]
    copies = {path.name for path in step.given if path.suffix in LANGUAGE_BY_SUFFIX}
    made = {path.name for earlier in retrial.steps[:-1] for path in earlier.written}
    if made.intersection(words):
        return
    words = [program.path.name if word in copies else word for word in words]
    words = [program.language if word.endswith("cpp-output") else word for word in words]
    search = {
        name: value for name, value in step.call.env.items() if name in SEARCH_PATHS and value
    }
    plain = [word for word in words if not _NEEDLESS.fullmatch(word)]
    _add_command(commands, plain, {**context.compiler.settings.env, **search})


def _add_command(commands: Commands, argv: Sequence[str], env: dict[str, str]) -> None:
    """Call the compiler by its bare name, and note the folders in which it is found."""
    program = Path(argv[0])
    # A script that came first on PATH might find itself in place of the compiler that it runs.
    is_script = is_wrapper(program, ())
    commands.compile.append([str(program) if is_script else program.name, *argv[1:]])
    commands.compiler_env |= {
        name: value for name, value in env.items() if name not in SEARCH_PATHS
    }
    for name in SEARCH_PATHS:
        inherited = os.environ.get(name, "").split(os.pathsep)
        added = [
            folder
            for folder in env.get(name, "").split(os.pathsep)
            if folder not in ("", *inherited)
        ]
        if name == "PATH" and not is_script and shutil.which(program.name) != str(program):
            added.insert(0, str(program.parent))
        commands.folders[name] = list(dict.fromkeys([*commands.folders.get(name, ()), *added]))
