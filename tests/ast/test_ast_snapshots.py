"""Snapshots and faulty compilers, through the command line."""

import pytest

from support import run_layers, write_files, write_script

SOURCE = """\
void clear(int *a, int n) {
#pragma omp parallel for num_threads(n > 8 ? 4 : 1) schedule(static,2)
  for (int i = 0; i < n; i++) {
#pragma omp critical(update)
    a[0] += i;
  }
}
"""
SNAPSHOT = """\
# layers ast 1
SgOmpParallelStatement
  SgOmpNumThreadsClause (n>8?4:1)
  SgOmpForStatement
    SgOmpScheduleClause (static, 2)
    SgForStatement
      SgOmpCriticalStatement (update)
        SgExprStatement
"""
# Writes REX's output file without parsing anything.
OUTPUT = 'source="${@: -1}"; output="rose_$(basename "$source")"'


def run(folder, files, *options):
    write_files(folder, files)
    return run_layers("run", ".", "--only", "ast", "-j1", *options, cwd=folder)


@pytest.mark.parametrize("compiler", ["refc", "gcc"])
def test_every_compiler_blesses_the_same_snapshot(tmp_path, compiler):
    assert run(tmp_path, {"x.c": SOURCE}, "--bless", "--compiler", compiler).status == 0
    assert (tmp_path / "x.ast").read_text() == SNAPSHOT


def test_unrelated_edits_and_untidy_snapshots_pass(tmp_path):
    edited = "int unrelated;\n\n" + SOURCE.replace("+= i", "-= 2 * i").replace("clear", "fill")
    untidy = "\ufeff" + SNAPSHOT.replace("  ", "\t").replace("\n", "\r\n") + "# A remark"
    assert run(tmp_path, {"x.c": edited, "x.ast": untidy}).status == 0


def test_a_stale_snapshot_fails_until_it_is_blessed(tmp_path):
    ran = run(tmp_path, {"x.c": SOURCE.replace("static,2", "static,3"), "x.ast": SNAPSHOT})
    assert (ran.status, ran.codes("ast")) == (1, {"ast.snapshot-differs"})
    assert ran.layer("ast")["cases"][0]["findings"][0]["line"] == 5
    assert run(tmp_path, {}, "--bless").status == 0
    assert (tmp_path / "x.ast").read_text() == SNAPSHOT.replace("static, 2", "static, 3")


def test_a_snapshot_fails_once_its_directives_are_gone(tmp_path):
    ran = run(tmp_path, {"x.c": "int x;\n", "x.ast": SNAPSHOT})
    assert ran.codes("ast") == {"ast.snapshot-differs"}


@pytest.mark.parametrize(
    ("files", "message"),
    [
        ({"x.ast": "# layers ast 1\n"}, "the snapshot is empty"),
        ({"x.ast": SNAPSHOT.replace("ast 1", "ast 2")}, "format '2' is unknown"),
        ({"gone.ast": SNAPSHOT}, "no program has this name"),
    ],
)
def test_a_snapshot_that_checks_nothing_is_an_error(tmp_path, files, message):
    ran = run(tmp_path, {"x.c": SOURCE, **files})
    assert ran.status == 2
    assert message in ran.out + ran.err


def test_an_empty_snapshot_is_not_written(tmp_path):
    ran = run(tmp_path, {"x.c": "// #pragma omp barrier\nint x;\n"}, "--bless")
    assert ran.status == 2
    assert not (tmp_path / "x.ast").exists()


def test_namesakes_do_not_overwrite_one_snapshot(tmp_path):
    files = {"x.c": SOURCE, "x.cpp": "void f() {\n#pragma omp barrier\n}\n"}
    ran = run(tmp_path, files, "--bless", "--compiler", "gcc")
    assert ran.status == 2
    assert (tmp_path / "x.ast").read_text() == SNAPSHOT
    assert run(tmp_path, {}, "--compiler", "gcc").status == 0


@pytest.mark.parametrize(
    ("script", "code"),
    [
        ("true", "compiler.no-evidence"),
        (f'{OUTPUT}; cp "$source" "$output"', "compiler.no-evidence"),
        (f'{OUTPUT}; refc "$@" && sed -i /critical/d "$output"', "ast.unparsed-differs"),
    ],
    ids=["silent", "copying", "dropping"],
)
def test_a_faulty_compiler_fails_and_is_not_blessed(tmp_path, script, code):
    compiler = write_script(tmp_path / "faulty", script)
    ran = run(tmp_path, {"x.c": SOURCE}, "--bless", "--compiler", f"rex:{compiler}")
    assert ran.status == 1
    assert code in ran.codes("ast")
    assert not (tmp_path / "x.ast").exists()
