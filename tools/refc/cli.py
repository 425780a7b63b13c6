"""The `refc` command. It takes REX's flags, and writes REX's files to the working directory."""

from __future__ import annotations

import subprocess
import sys
from collections.abc import Sequence
from pathlib import Path

from refc import __version__
from refc.diagnostics import CompileError, describe_crash
from refc.features import FEATURES
from refc.options import (
    AFTER_CONSTRUCTION,
    AFTER_LOWERING,
    BEFORE_CONSTRUCTION,
    Options,
    UsageError,
    read_options,
    select_preprocessor_flags,
)

REJECTED, BAD_USAGE, INTERNAL_ERROR, INTERRUPTED = 1, 2, 70, 130

HELP = """\
usage: refc [MODE] [OPTION...] [COMPILER FLAG...] FILE...

A source-to-source OpenMP compiler for C. It writes rose_FILE to the working directory.

modes:
  -rose:openmp:parse_only     parse and reprint the directives alone (C, C++ and Fortran)
  -rose:openmp:ast_only       build the tree, and print the directives from it (the default)
  -rose:openmp:analyzing      check the program, and print the implicit clauses too
  -rose:openmp:lowering       lower to libomp and libomptarget, with rex_lib_STEM.cu for kernels
  --rex-omp-ast-only          the same as ast_only
  --rex-omp-lowering          lowering, without the final compile step

options:
  -rose:skipfinalCompileStep  don't run the C compiler ($CC, or cc) on the output
  -rose:output FILE           write FILE in place of rose_FILE
  -rex:ast-json-checkpoint=NAME, -rex:ast-json-dir=DIR
                              write the tree as JSON: pre-omp-construction,
                              post-omp-construction, post-omp-lowering or all
  --list-unsupported          list the features that refc declines
  --version, --help"""


def main(arguments: Sequence[str] | None = None) -> int:
    arguments = sys.argv[1:] if arguments is None else arguments
    try:
        return _run(arguments)
    except CompileError as failure:
        return _fail(str(failure), REJECTED)
    except UsageError as failure:
        return _fail(f"refc: error: {failure}", BAD_USAGE)
    except OSError as failure:
        return _fail(f"refc: error: {failure.filename or 'output'}: {failure.strerror}", REJECTED)
    except KeyboardInterrupt:
        return INTERRUPTED
    except Exception as failure:
        return _fail(f"refc: {describe_crash(failure)}", INTERNAL_ERROR)


def _fail(message: str, status: int) -> int:
    sys.stderr.buffer.write(f"{message}\n".encode(errors="surrogateescape"))
    return status


def _run(arguments: Sequence[str]) -> int:
    answers = {"--help": HELP, "-h": HELP, "--version": f"refc {__version__}"}
    answers["--list-unsupported"] = "\n".join(FEATURES)
    if asked := next((word for word in arguments if word in answers), None):
        sys.stdout.write(f"{answers[asked]}\n")  # In one piece, since `head` may close the pipe.
        return 0
    from refc.stages import find_language

    options = read_options(arguments)
    sources = [name for name in options.inputs if find_language(name)]
    if not sources and not (options.inputs and options.runs_back_end):
        raise UsageError("no C, C++ or Fortran source was given; see 'refc --help'")
    if options.output and len(sources) > 1:
        raise UsageError("'-rose:output' takes one source")
    if len({Path(source).name for source in sources}) < len(sources):
        raise UsageError("two sources have the same name, and so would their outputs")
    outputs = {source: _compile(source, options, arguments) for source in sources}
    return _run_back_end(options, outputs) if options.runs_back_end else 0


def _compile(source: str, options: Options, arguments: Sequence[str]) -> str:
    """Write the files of one source, and return the name of its host file."""
    from refc.checkpoints import write_checkpoint
    from refc.stages import Compilation

    compilation = Compilation(source, select_preprocessor_flags(options.flags))
    host = options.output or f"rose_{Path(source).name}"
    if Path(host).exists() and Path(source).exists() and Path(host).samefile(source):
        raise UsageError(f"the output would overwrite '{source}'")

    def write_checkpoints(*reached: str) -> None:
        for name in reached:
            if name in options.checkpoints:
                write_checkpoint(compilation.unit, name, Path(options.checkpoint_folder), arguments)

    others: list[tuple[str, str]] = []
    if options.mode != "parse_only":
        write_checkpoints(BEFORE_CONSTRUCTION, AFTER_CONSTRUCTION)
    match options.mode:
        case "parse_only":
            text = compilation.print_directives()
        case "ast_only":
            text = compilation.print_tree()
        case "analyzing":
            text = compilation.print_analysed()
        case _:
            (_, text), *others = compilation.lower().items()
            write_checkpoints(AFTER_LOWERING)
    for name, content in [(host, text), *others]:
        Path(name).write_text(content, encoding="utf-8", errors="surrogateescape")
    return host


def _run_back_end(options: Options, outputs: dict[str, str]) -> int:
    """Compile what was written as if it stood where its source does."""
    from refc.frontend.preprocessor import find_c_compiler

    is_lowered = options.mode == "lowering"
    flags = ["-fopenmp-simd" if is_lowered else "-fopenmp", "-I."]
    flags += (word for source in outputs for word in ("-iquote", str(Path(source).parent)))
    inputs = [outputs.get(name, name) for name in options.inputs]
    if "-c" not in options.flags:
        commands = [[*inputs, *options.flags, *(["-lomp"] if is_lowered else [])]]
    elif "-o" in options.flags:
        commands = [[*inputs, *options.flags]]
    else:
        commands = [[outputs[s], *options.flags, "-o", f"{Path(s).stem}.o"] for s in outputs]
    statuses = (subprocess.call([*find_c_compiler(), *flags, *command]) for command in commands)
    return REJECTED if any(statuses) else 0
