"""What was public in the first release still works, and what it stored still opens.

That release wrote `surface.json`, and the snapshot, known failures and reports under `stored`.
"""

import json
import runpy
import shutil
from pathlib import Path
from xml.etree import ElementTree

import pytest

from support import run_layers, write_files

HERE = Path(__file__).parent
SURFACE = json.loads((HERE / "surface.json").read_text())

# Written against the first release, as its documentation says.
PLUGIN = """
from pathlib import Path

from layers import Compiler, Facts, NativeCompiler, Reprint, Tool, Tree, registry
from layers.evidence.generated import GeneratedFiles
from layers.layer import Layer
from layers.results import Finding, Verdict


class Copier(Compiler):
    layers = ("parser", "lowering")
    default_command = "true"

    def takes_language(self, language, layer, whole_program):
        return language == "c"

    def list_unsupported(self):
        return frozenset({"tile"})

    def reprint_directives(self, cases):
        return [Reprint((case.text,)) for case in cases]

    def reprint_program(self, program):
        active = self.read_source(program).directives
        return [Reprint((one.text,), one.file, one.line) for one in active]

    def translate(self, program):
        return GeneratedFiles({"out.c": program.path.read_text()}, "out.c")


class Wrapped(Compiler):
    layers = ("cpu",)
    default_command = "gcc"

    @property
    def native(self):
        return NativeCompiler(Tool(self.tool.argv), "libgomp")


class NoPragmas(Layer):
    name = "lowering"
    question = "Is every directive gone?"

    def check(self, case, context):
        assert isinstance(context.compiler, Copier) and not context.bless
        assert context.workspace.once(("key",), lambda: 1) == 1
        left = context.compiler.translate(case).files["out.c"].count("#pragma")
        if left == len(context.read_source(case).directives) > 0:
            return Verdict((Finding("mine.left", "a directive is left", None, 2),), ("a note",))
        return Verdict()


LAYER = NoPragmas()
registry.LAYER_PACKAGES["lowering"] = "plugin"
"""


@pytest.fixture
def stored(tmp_path):
    return shutil.copytree(HERE / "stored", tmp_path / "stored")


@pytest.fixture
def plugin(tmp_path):
    points = "[layers.compilers]\ncopier = plugin:Copier\nwrapped = plugin:Wrapped\n"
    files = {
        "plugin/__init__.py": PLUGIN,
        "sitecustomize.py": "import plugin\n",
        "plugin-1.dist-info/METADATA": "Name: plugin\nVersion: 1\n",
        "plugin-1.dist-info/entry_points.txt": points,
    }
    write_files(tmp_path / "site", files)
    return {"PYTHONPATH": str(tmp_path / "site")}


def list_fields(value, path=""):
    if isinstance(value, dict):
        return {f for key, part in value.items() for f in list_fields(part, f"{path}.{key}")}
    if isinstance(value, list):
        return {path}.union(*(list_fields(part, path) for part in value))
    return {path}


def test_every_name_option_and_parameter_is_still_there():
    today = runpy.run_path(str(HERE / "surface.py"))["describe_surface"](with_imported_names=True)
    assert not SURFACE.keys() - today.keys()
    for name, old in SURFACE.items():
        if old:
            new = {parameter: (kind, has_default) for parameter, kind, has_default in today[name]}
            assert list(new)[: len(old)] == [parameter for parameter, _, _ in old], name
            for parameter, kind, has_default in old:
                assert new.pop(parameter) in ((kind, has_default), (kind, True)), name
            assert all(has_default for _, has_default in new.values()), name


def test_a_stored_project_gives_the_same_verdicts_and_stays_unchanged(stored):
    def read_files():
        return {file: file.read_bytes() for file in stored.rglob("[!.]*") if file.is_file()}

    def list_outcomes(report):
        return {(x["name"], c["id"]): c["outcome"] for x in report["layers"] for c in x["cases"]}

    before, old = read_files(), json.loads((stored / "reports/passed.json").read_text())
    ran = run_layers("run", "--accept-failures", cwd=stored)
    assert ran.status == 0
    assert list_outcomes(old).items() <= list_outcomes(ran.report).items()
    assert list_fields(old) <= list_fields(ran.report)
    (stored / "known-passes.toml").unlink()  # Accepting now writes this too.
    assert read_files() == before


def test_a_stored_snapshot_is_still_compared(stored):
    source = stored / "cases/sum.c"
    source.write_text(source.read_text().replace("static, 2", "static, 3"))
    ran = run_layers("run", source, "--only", "ast", cwd=stored)
    assert any("snapshot" in code for code in ran.codes("ast"))


def test_stored_reports_open_and_claim_nothing_about_facts(stored):
    reports = sorted((stored / "reports").iterdir())
    files = ("--junit", "all.xml", "--html", "all.html", "--markdown", "all.md")
    assert run_layers("report", *reports, *files, cwd=stored, report=False).status == 0
    shown = (stored / "all.md").read_text()
    assert shown.count("\n## ") + 1 == len(reports) == 5
    assert "no_such_clause" in shown and "checked" not in shown
    assert ElementTree.parse(stored / "all.xml").getroot().get("failures") == "1"


def test_a_layer_and_a_compiler_from_outside_still_run(tmp_path, plugin):
    program = "int x;\n#pragma omp threadprivate(x)\n"
    lines = "#pragma omp barrier\n#pragma omp tile sizes(2)\n"
    write_files(tmp_path, {"cases/x.c": program, "cases/y.c": "int y;\n", "cases/z.txt": lines})
    for _ in range(2):
        ran = run_layers("run", "cases", "--compiler", "copier", cwd=tmp_path, env=plugin)
        assert list(ran.outcomes("parser").values()) == [*["passed"] * 3, "unsupported"]
        assert ran.outcomes("lowering") == {"cases/x.c": "failed", "cases/y.c": "passed"}
        assert (ran.status, ran.codes("lowering")) == (1, {"mine.left"})


def test_a_native_compiler_from_outside_still_builds(stored, plugin):
    ran = run_layers("run", "cases/sum.c", "--compiler", "wrapped", cwd=stored, env=plugin)
    assert (ran.status, ran.outcomes("cpu")) == (0, {"cases/sum.c": "passed"})
