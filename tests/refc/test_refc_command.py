"""The `refc` command: REX's flags, modes and files."""

import json

import pytest

from refc.cli import main
from refc.stages import Compilation
from support import write_files

PROGRAM = """\
#define CHUNK 2
void scale(int n, float *p) {
  float table[4];
  int i;
#pragma omp parallel   for schedule( dynamic ) // kept
  for (i = 0; i < n; i++) table[i] = 0;
#pragma omp target teams distribute parallel for num_teams(CHUNK)
  for (int k = 0; k < n; k++) p[k] *= table[0];
}
"""


@pytest.fixture
def refc(tmp_path, monkeypatch, capfd):
    monkeypatch.chdir(tmp_path)
    write_files(tmp_path, {"in/scale.c": PROGRAM})

    def run(*arguments):
        status = main(arguments)
        return status, "".join(capfd.readouterr())

    return run


def read_pragmas(path):
    return [line for line in path.read_text().splitlines() if "omp" in line]


def test_ast_only_prints_directives_from_the_tree_and_writes_checkpoints(refc, tmp_path):
    options = ("-rex:ast-json-checkpoint=all", "-rex:ast-json-dir=json", "-rose:verbose", "0")
    assert refc("-rose:openmp:ast_only", *options, "-w", "-c", "in/scale.c") == (0, "")
    assert read_pragmas(tmp_path / "rose_scale.c") == [
        "#pragma omp parallel for schedule(dynamic) // kept",
        "#pragma omp target teams distribute parallel for num_teams(2)",
    ]
    assert (tmp_path / "scale.o").exists()
    after, before = (json.loads(path.read_text()) for path in sorted(tmp_path.glob("json/*.json")))
    assert "SgOmpForStatement" in {node["kind"] for node in after["nodes"]}
    assert not any(node["kind"].startswith("SgOmp") for node in before["nodes"])


def test_analyzing_adds_the_implicit_clauses(refc, tmp_path):
    arguments = ("-rose:skipfinalCompileStep", "-rose:output", "out.c", "in/scale.c")
    assert refc("-rose:openmp:analyzing", *arguments) == (0, "")
    loop, target = read_pragmas(tmp_path / "out.c")
    assert "schedule(dynamic, 1) shared(n, table) private(i)" in loop
    for clause in ("firstprivate(target: n)", "map(tofrom: p[:0], table)", "schedule(static)"):
        assert clause in target


def test_lowering_writes_rex_files_to_the_working_directory_only(refc, tmp_path):
    assert refc("--rex-omp-lowering", "-c", "in/scale.c") == (0, "")
    written = {path.name for path in tmp_path.iterdir()}
    assert {"rose_scale.c", "rex_lib_scale.cu", "rex_kmp.h", "register_cubin.cpp"} <= written
    assert [path.name for path in (tmp_path / "in").iterdir()] == ["scale.c"]


@pytest.mark.parametrize(
    ("name", "template"),
    [
        ("a.c", "#pragma omp {}\nnot C (\n"),
        ("a.cpp", "#pragma omp {}\nstd::x<y>\n"),
        ("a.f90", "!$omp {}\nx = 1\n"),
    ],
)
def test_parse_only_judges_every_directive_and_nothing_else(refc, tmp_path, name, template):
    arguments = ("-rose:openmp:parse_only", "-rose:skipfinalCompileStep", "-c", name)
    texts = ("paralel", "parallel   private( x )", "barrier nowait")
    write_files(tmp_path, {name: "".join(map(template.format, texts))})
    status, printed = refc(*arguments)
    assert (status, [line.split(":")[1] for line in printed.splitlines()]) == (1, ["1", "5"])
    assert not (tmp_path / f"rose_{name}").exists()
    write_files(tmp_path, {name: template.format(texts[1])})
    assert refc(*arguments) == (0, "")
    assert (tmp_path / f"rose_{name}").read_text() == template.format("parallel private(x)")


@pytest.mark.parametrize(("name", "feature"), [("a.cpp", "c++"), ("a.F90", "fortran")])
def test_other_languages_are_declined_with_a_declared_feature(refc, tmp_path, name, feature):
    write_files(tmp_path, {name: ""})
    status, printed = refc("--rex-omp-lowering", "-c", name)
    assert status == 1
    assert printed.startswith(f"{name}:1:1: error: unsupported: [{feature}]")
    assert feature in refc("--list-unsupported")[1].splitlines()


@pytest.mark.parametrize(
    ("arguments", "status", "message"),
    [
        ((), 2, "no C, C++ or Fortran source"),
        (("-rose:openmp:lowerin", "in/scale.c"), 2, "did you mean '-rose:openmp:lowering'"),
        (("in/scale.c", "-rose:output"), 2, "needs a value"),
        (("in/scale.c", "-rose:output", "in/scale.c"), 2, "would overwrite"),
        (("-rex:ast-json-checkpoint=post", "in/scale.c"), 2, "unknown checkpoint"),
        (("absent.c",), 1, "absent.c:1:1: error: can't read the file"),
        (("in/scale.c", "-rose:output", "no/such/out.c"), 1, "no/such/out.c: No such file"),
    ],
)
def test_bad_usage_names_its_cause(refc, tmp_path, arguments, status, message):
    found, printed = refc(*arguments)
    assert found == status
    assert message in printed
    assert (tmp_path / "in/scale.c").read_text() == PROGRAM


def test_a_fault_of_its_own_is_an_internal_error_without_a_traceback(refc, monkeypatch):
    monkeypatch.setattr(Compilation, "lower", lambda _: 1 // 0)
    status, printed = refc("--rex-omp-lowering", "in/scale.c")
    assert (status, printed.count("\n")) == (70, 1)
    assert printed.startswith("refc: internal compiler error: ZeroDivisionError")
