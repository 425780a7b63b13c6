"""REX's interface as other revisions of it behave, played by scripts around refc."""

import pytest

from support import run_layers, write_files, write_script

PROGRAM = """void scale(int n, float *a) {
#pragma omp parallel for private(n) num_threads(2)
  for (int i = 0; i < 8; i++) a[i] *= n = 2;
}
"""
OLDER = {
    "ignores the options": ('refc "$@" && rm -f ./*.json', "wrote no checkpoint"),
    "refuses the options": (
        '[[ $* != *ast-json* ]] || { echo "unknown argument -rex:ast-json-dir" >&2; exit 1; }\n'
        'refc "$@"',
        "wrote no checkpoint",
    ),
    "has another shape": (
        'refc "$@" && find . -name "*.json" -exec sed -i \'s/"nodes":/"records":/\' {} +',
        "can't read",
    ),
}


def run_ast(folder, body):
    write_files(folder, {"x.c": PROGRAM})
    compiler = write_script(folder / "rose", body)
    return run_layers("run", "x.c", "--only", "ast", "--compiler", f"rex:{compiler}", cwd=folder)


@pytest.mark.parametrize(("body", "reason"), OLDER.values(), ids=OLDER)
def test_without_a_known_checkpoint_the_pragmas_are_judged_and_that_is_said(tmp_path, body, reason):
    ran = run_ast(tmp_path, body)
    assert ran.status == 0, ran.out
    assert "unparsed pragmas" in ran.out
    assert reason in ran.out
    ran = run_ast(tmp_path, f"{body}\nsed -i 's/num_threads(2)//' rose_*.c")
    assert "ast.clause-missing" in ran.codes("ast")


@pytest.mark.parametrize(
    ("edit", "code"),
    [
        ("sed -i s/SgOmpForStatement/SgOmpSimdStatement/", "ast.node-wrong"),
        ("sed -i s/SgOmpPrivateClause/SgOmpSharedClause/", "ast.clause-missing"),
        ("truncate -s 200", "compiler.no-evidence"),
    ],
)
def test_a_wrong_checkpoint_fails_although_the_pragmas_are_right(tmp_path, edit, code):
    ran = run_ast(tmp_path, f'refc "$@" && {edit} ./*.json')
    assert ran.status == 1
    assert code in ran.codes("ast")


def test_only_a_declared_feature_may_be_declined(tmp_path):
    declines = "echo 'x.c:2:1: error: unsupported: [loops] not yet' >&2; exit 1"
    assert run_ast(tmp_path, declines).outcomes("ast") == {"x.c": "failed"}
    declares = f"[ $1 != --list-unsupported ] || exec echo loops\n{declines}"
    ran = run_ast(tmp_path, declares)
    assert (ran.status, ran.outcomes("ast")) == (1, {"x.c": "unsupported"})


@pytest.mark.parametrize("kind", ["rex", "gcc"])
def test_doctor_refuses_a_command_that_is_no_compiler(tmp_path, kind):
    ran = run_layers("doctor", "--compiler", f"{kind}:/bin/false", cwd=tmp_path, report=False)
    assert ran.status == 3
    assert "to mend it" in ran.err


def test_an_error_with_status_0_is_no_pass_for_a_native_compiler(tmp_path):
    write_files(tmp_path, {"x.c": PROGRAM})
    body = 'gcc "$@" || exit\n[[ $* != *x.c* ]] || echo "cc1: error: out of luck" >&2'
    options = ("--only", "parser", "--compiler", f"gcc:{write_script(tmp_path / 'cc', body)}")
    assert run_layers("run", "x.c", *options, cwd=tmp_path).codes("parser") == {
        "compiler.no-evidence"
    }
