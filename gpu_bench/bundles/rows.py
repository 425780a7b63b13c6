"""Build one benchmark's executables into a bundle, and record all that went into them."""

from __future__ import annotations

import hashlib
import json
import re
import shutil
from pathlib import Path

from gpu_bench.bundles import sides
from gpu_bench.bundles.identity import digest_definition
from gpu_bench.bundles.inputs import place_inputs
from gpu_bench.bundles.libraries import Libraries
from gpu_bench.bundles.rig import Rig
from gpu_bench.bundles.sources import read_sources
from gpu_bench.bundles.translation import thaw, translate
from gpu_bench.runner.record import (
    SIDES,
    RowPlan,
    Side,
    SideBuild,
    Timing,
    Validation,
    Variant,
    store_blob,
)
from gpu_bench.runner.stage import PROGRAM
from gpu_bench.spec import Bench, as_words
from layers import process
from layers.cases.flags import anchor_flags
from layers.errors import CompilerFailure, NoEvidence, Unavailable, UsageError
from layers.execution.cuda import OPTIMISATION
from layers.files import line_of_key, read_text
from layers.toolchains.native import clang_of

SHIPPED = Path(__file__).parent.parent / "cases"


class RowBuilder:
    def __init__(
        self,
        bench: Bench,
        rig: Rig,
        libraries: Libraries,
        blobs: dict[str, str],
        frozen: RowPlan | None = None,
    ):
        """With `frozen`, the candidate's generated files come from that row of a campaign."""
        self._bench, self._spec, self._rig = bench, bench.spec, rig
        self._libraries, self._blobs, self._frozen = libraries, blobs, frozen
        self._unpatched: list[Side] = []

    def build(self, rows: Path, toolchain: object) -> RowPlan:
        """Make `rows/KEY`. `toolchain` is what else decides the executables."""
        bench, spec, output = self._bench, self._spec, self._spec.output
        sources = read_sources(bench, self._rig.llvm, self._rig.timeout)
        if self._frozen and self._frozen["sources"] != sources.hashes:
            message = "its sources have changed since the frozen files were generated"
            raise UsageError(message, bench.path)
        place = rows / "unnamed"
        place.mkdir(parents=True)
        generator, inputs = place_inputs(bench, place)
        variants: list[Variant] = (
            ["timed", "validation"] if spec.has_validation_build else ["timed"]
        )
        builds = {s: {v: self._build(s, v, place / s / v) for v in variants} for s in SIDES}
        baseline = bench.folder / output.baseline if output.baseline else None
        reference = {n: store_blob(self._blobs, d) for n, d in (inputs.reference or {}).items()}
        row = RowPlan(
            name=bench.name,
            folder=None if bench.folder.parent == SHIPPED else str(bench.folder),
            key="",
            sources=sources.hashes,
            definition=digest_definition(bench),
            constructs=sources.constructs,
            args=as_words(spec.args),
            env=spec.env,
            timeout=spec.timeout or self._rig.compiler.workspace.timeout,
            generator=generator,
            inputs=inputs.hashes,
            timing=Timing(
                source=spec.timing.best_source,
                pattern=spec.timing.pattern,
                unit=spec.timing.unit or "s",
            ),
            rules=spec.rules,
            validation=self._describe_validation(),
            builds=builds,
            reference=reference or None,
            baseline_file=output.baseline,
            baseline=store_blob(self._blobs, read_text(baseline, 256 << 20).encode())
            if baseline and baseline.exists()
            else None,
            earlier=None,
        )
        row["key"] = _make_key(row, toolchain)
        place.rename(rows / row["key"])
        return row

    def _describe_validation(self) -> Validation | None:
        output = self._spec.output
        if not self._spec.has_validation_build:
            return None
        return Validation(
            flags=list(output.flags),
            args=as_words(self._spec.args if output.args is None else output.args),
            patch=output.patch,
            unpatched=self._unpatched,
        )

    def _build(self, side: Side, variant: Variant, place: Path) -> SideBuild:
        """Build one executable. A failure is the row's finding, and doesn't stop the other rows."""
        spec, native = self._spec, self._rig.compiler.native
        flags = [*spec.flags, *spec.side(side).flags]
        flags += spec.output.flags if variant == "validation" else ()
        configured = native.tool.argv[1:] if native and side == "candidate" else ()
        if not any(flag.startswith("-O") for flag in (*flags, *configured)):
            flags.insert(0, OPTIMISATION)
        on_device = spec.candidate.device_flags if side == "candidate" else ()
        build = SideBuild(
            commands=[], flags=[*on_device, *configured, *flags], failure=None, translation=None
        )
        with self._rig.compiler.workspace.scratch_folder() as scratch:
            try:
                built = self._make(side, variant, flags, build, scratch)
            except CompilerFailure as error:
                build["failure"] = f"{error}\n{error.output}".strip().replace(f"{scratch}/", "")
                return build
            build["commands"] = [command.replace(f"{scratch}/", "") for command in built.commands]
            place.mkdir(parents=True)
            shutil.copyfile(built.program, place / PROGRAM)
            (place / PROGRAM).chmod(0o755)
            for file in built.files:
                shutil.copy(file, place)
            self._libraries.supply(built.program, built.env, scratch, place)
        return build

    def _make(
        self, side: Side, variant: Variant, flags: list[str], build: SideBuild, scratch: Path
    ) -> sides.BuiltProgram:
        bench, spec, rig = self._bench, self._spec, self._rig
        is_native = side == "native"
        own_clang = None if is_native or spec.candidate.generated else rig.compiler.native
        clang = own_clang or clang_of(rig.llvm)
        # A Clang under test takes native's recipe, unless it has its own.
        table = spec.native if own_clang and not spec.candidate.commands else spec.side(side)
        patch = spec.output.patch if variant == "validation" else None
        folder = bench.folder
        if table.commands or patch:
            folder = sides.copy_tree(folder, spec.root, scratch)
        if patch and side not in self._apply_patch(bench.folder / patch, folder):
            self._unpatched.append(side)
        flags = anchor_flags(flags, folder)
        if table.commands:
            return sides.build_by_commands(rig, clang, table, flags, folder, lto=spec.native.lto)
        if not spec.sources:
            raise UsageError("give 'sources', or a 'build' command under [candidate]", bench.path)
        if is_native or own_clang:
            sources = [folder / name for name in spec.sources]
            return sides.build_with_clang(rig, clang, sources, flags, scratch, lto=spec.native.lto)
        if not self._frozen:
            made = translate(bench, folder, flags, rig.compiler, self._blobs)
        elif frozen := self._frozen["builds"][side].get(variant, build)["translation"]:
            made = frozen
        else:
            raise NoEvidence("the campaign has no frozen files for this build")
        build["translation"] = made
        units, on_device = thaw(made, folder, self._blobs), spec.candidate.device_flags
        return sides.build_generated(rig, units, flags, on_device, made["openmp"], scratch)

    def _apply_patch(self, patch: Path, folder: Path) -> set[Side]:
        """Patch the copy, and say whose files that changed."""
        argv = ["patch", "-p1", "--batch", "--forward", "--no-backup-if-mismatch", "--input"]
        ran = process.run([*argv, patch], cwd=folder, env={"LC_ALL": "C"}, timeout=60)
        if ran.ending == "unstartable":
            raise Unavailable("no 'patch' program was found", "apt-get install patch")
        if not ran.ok:
            message = f"the patch doesn't apply with -p1:\n{ran.out}{ran.err}".strip()
            raise UsageError(message, self._bench.path, line_of_key(self._bench.path, "patch"))
        changed = [Path(name) for name in re.findall(r"(?m)^patching file '?(.*?)'?$", ran.out)]
        return {side for file in changed for side in self._find_readers(file)}

    def _find_readers(self, file: Path) -> tuple[Side, ...]:
        """The sides whose build reads a file. They differ where each has sources of its own."""
        spec = self._spec
        if generated := spec.candidate.generated:
            if file.name.startswith(("rose_", "rex_lib_")):
                return ("candidate",)
            is_replaced = (self._bench.folder / generated / f"rose_{file.name}").exists()
            return ("native",) if is_replaced else SIDES
        homes = {side: Path(spec.side(side).executable or ".").parent for side in SIDES}
        if spec.native.commands and spec.candidate.commands and len(set(homes.values())) > 1:
            owners = tuple(s for s in SIDES if homes[s].parts and file.is_relative_to(homes[s]))
            return owners or SIDES
        return SIDES


def _make_key(row: RowPlan, toolchain: object) -> str:
    """Hash what decides a row's samples. Scratch paths, the baseline and the timeout don't."""
    timed = {side: {**row["builds"][side]["timed"], "commands": []} for side in SIDES}
    described = json.dumps(
        [{**row, "builds": timed, "baseline": None, "timeout": 0}, toolchain], sort_keys=True
    )
    return hashlib.sha256(described.encode()).hexdigest()[:16]
