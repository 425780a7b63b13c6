"""Put a benchmark's inputs in the bundle, and work out here what its reference expects of them."""

from __future__ import annotations

import os
import shutil
import sys
from pathlib import Path

import msgspec
from msgspec import Struct

from gpu_bench.runner.record import hash_file
from gpu_bench.runner.stage import BadInputs, nest_folder, run_generator
from gpu_bench.spec import Bench, as_words
from layers import process
from layers.errors import UsageError
from layers.execution.artifacts import digest_files, list_included, place_artifact
from layers.files import line_of_key
from layers.toolchains import Tool, find_c_compiler

_TIMEOUT = 1800


class Inputs(Struct, frozen=True):
    hashes: dict[str, str]  # Of the files on disk, and of those that the generator writes.
    reference: dict[str, bytes] | None  # The right output, by stream.


def place_inputs(bench: Bench, place: Path) -> tuple[list[str] | None, Inputs]:
    """Fill `place`, and return the generator's command with what its run here found.

    Generated inputs don't travel: the node makes them again, and their hashes are compared.
    """
    spec = bench.spec
    folder = nest_folder(place / "inputs", (*bench.inputs, *spec.output.files))
    for name in bench.inputs:
        (folder / name).parent.mkdir(parents=True, exist_ok=True)
        shutil.copyfile(bench.folder / name, folder / name)
    hashes = {name: hash_file(folder / name) for name in bench.inputs}
    generator = _place_generator(bench, place)
    if not generator and not spec.output.reference:
        return None, Inputs(hashes, None)
    scripts = [bench.folder / n for n in (spec.inputs.generator, spec.output.reference) if n]
    scripts += sorted(bench.folder.glob("*.py"))  # The reference may import these.
    recipe = digest_files(file for script in scripts for file in list_included(script))
    with process.scratch_folder() as scratch:
        answer = scratch / "answer"

        def work_out() -> None:
            answer.write_bytes(msgspec.msgpack.encode(_rehearse(bench, place, generator, scratch)))

        key = (hashes, generator, spec.args, spec.output.args, spec.output.reference)
        place_artifact(answer, Tool((sys.executable,)), (key, spec.output.files, recipe), work_out)
        return generator, msgspec.msgpack.decode(answer.read_bytes(), type=Inputs)


def _place_generator(bench: Bench, place: Path) -> list[str] | None:
    if not bench.spec.inputs.generator:
        return None
    source = bench.folder / bench.spec.inputs.generator
    program = place / ("generator.py" if source.suffix == ".py" else "generator")
    if source.suffix == ".c":
        compiler = find_c_compiler()

        def make() -> None:
            ran = process.run([*compiler.argv, "-O2", source, "-lm", "-o", program], timeout=300)
            if not ran.ok:
                raise UsageError(f"the input generator doesn't build:\n{ran.transcript()}", source)

        place_artifact(program, compiler, digest_files(list_included(source)), make)
    else:
        shutil.copyfile(source, program)
    program.chmod(0o755)
    return [program.name, *as_words(bench.spec.inputs.args)]


def _rehearse(bench: Bench, place: Path, generator: list[str] | None, scratch: Path) -> Inputs:
    spec, top = bench.spec, scratch / "inputs"
    folder = nest_folder(top, (*bench.inputs, *spec.output.files))
    folder.mkdir(parents=True)
    if bench.inputs:
        shutil.copytree(place / "inputs", top, dirs_exist_ok=True)
    if generator:
        try:
            run_generator([str(place / generator[0]), *generator[1:]], folder, _TIMEOUT, scratch)
        except BadInputs as error:
            raise UsageError(str(error), bench.path, line_of_key(bench.path, "generator")) from None
    files = sorted(file for file in top.rglob("*") if file.is_file())
    hashes = {os.path.relpath(file, folder): hash_file(file) for file in files}
    if not spec.output.reference:
        return Inputs(hashes, None)
    script = bench.folder / spec.output.reference
    arguments = as_words(spec.args if spec.output.args is None else spec.output.args)
    ran = process.run([sys.executable, "-B", script, *arguments], cwd=folder, timeout=_TIMEOUT)
    if not ran.ok:
        raise UsageError(f"the reference {ran.describe_ending()}: {ran.err[-1000:]}", script)
    for name in spec.output.files:
        if not (folder / name).is_file():
            raise UsageError(f"the reference wrote no '{name}'", script)
    results = {name: (folder / name).read_bytes() for name in spec.output.files}
    return Inputs(hashes, {"stdout": ran.stdout, "stderr": ran.stderr, **results})
