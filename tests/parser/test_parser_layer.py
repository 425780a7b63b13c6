"""The parser layer from the command line, on refc and on stand-ins for `omp_roundtrip`."""

import sys

import pytest

from layers.cases.directive_lists import read_directive_list
from parser_tests import LAYER
from parser_tests.coverage import count_coverage
from support import run_layers, write_files

# The documented interface of `omp_roundtrip FILE`. `answer` is an expression for one line.
STAND_IN = """#!{python}
import os, sys
from refc.directives import DirectiveError, parse_directive, reprint

def right(text):
    try:
        return reprint(parse_directive(text, "c++" if sys.argv[1].endswith(".cpp") else "c"))
    except DirectiveError:
        print("error: syntax error", file=sys.stderr)
        return "NULL"

texts = open(sys.argv[1]).read().splitlines()
lines = [{answer} for text in texts]
print("=================== SUMMARY ===================")
print("TOTAL OPENMP PRAGMAS:", len(texts))
print("".join(line + "\\n" for line in lines if line is not None), end="")
"""
LIST = """\
#pragma omp for nowait
!$omp end do
LANGUAGE: c++
#pragma omp parallel private(ns::x)
EXPECT: invalid
#pragma omp barrier nowait
"""
PROGRAM = """\
#define SIZE 4
void f(void) {
#if 0
#pragma omp nonsense
#endif
#pragma omp parallel num_threads(SIZE)
  {
#pragma omp single nowait
    ;
#pragma omp barrier
  }
}
"""


def run_parser(folder, files, *options, answer=None):
    write_files(folder, files)
    if answer:
        script = folder / "omp_roundtrip"
        script.write_text(STAND_IN.format(python=sys.executable, answer=answer))
        script.chmod(0o755)
        options = ("--compiler", f"ompparser:{script}", *options)
    paths = [name for name in files if name != "layers.toml"]
    return run_layers("run", *paths, "--only", "parser", "-j", "1", *options, cwd=folder)


def list_outcomes(ran):
    return [case["outcome"] for case in ran.layer("parser")["cases"]]


def list_findings(ran):
    return [finding for case in ran.layer("parser")["cases"] for finding in case["findings"]]


def test_refc_passes_every_shipped_case(tmp_path):
    ran = run_parser(tmp_path, {})
    assert (ran.status, set(list_outcomes(ran))) == (0, {"passed"}), ran.out


def test_the_shipped_cases_cover_the_specification():
    paths = LAYER.shipped_cases.rglob("*.txt")
    cases = [case for path in paths for case in read_directive_list(path, path.name)]
    assert len(cases) >= 1000
    assert sum(not case.valid for case in cases) >= len(cases) / 4
    assert len({(case.language, case.text) for case in cases}) == len(cases)
    assert [row for row in count_coverage(cases) if not (row.valid and row.invalid)] == []
    fortran_only = {"allocators", "do", "workdistribute", "workshare"}
    for language, foreign in (("c", fortran_only), ("c++", fortran_only), ("fortran", {"for"})):
        rows = count_coverage(case for case in cases if case.language == language)
        assert {row.name for row in rows if not row.valid} == foreign
    assert all(row.valid == row.invalid == 0 for row in count_coverage([]))


def test_a_right_parser_passes_lists_and_programs(tmp_path):
    ran = run_parser(tmp_path, {"a.txt": LIST, "a.c": PROGRAM}, answer="right(text)")
    assert (ran.status, list_outcomes(ran)) == (0, ["passed"] * 5)


@pytest.mark.parametrize(
    ("answer", "codes"),
    [
        ('"NULL"', ["parser.valid-rejected"] * 3),
        ("text", ["parser.invalid-accepted"]),
        ('right(text).replace("NULL", text)', ["parser.invalid-accepted"]),
        ('""', ["parser.invalid-accepted", *["parser.reprint-missing"] * 3]),
        ('right(text).replace(" nowait", "")', ["parser.clause-lost"]),
    ],
    ids=["rejects-all", "copies", "accepts-all", "prints-blanks", "loses-a-clause"],
)
def test_a_faulty_parser_fails(tmp_path, answer, codes):
    ran = run_parser(tmp_path, {"a.txt": LIST}, answer=answer)
    assert (ran.status, sorted(f["code"] for f in list_findings(ran))) == (1, codes)


@pytest.mark.parametrize("answer", ["None", "sys.exit(0)", "sys.exit(255)"])
def test_silence_is_no_right_rejection(tmp_path, answer):
    ran = run_parser(tmp_path, {"a.txt": "EXPECT: invalid\n#pragma omp fro"}, answer=answer)
    assert ran.status == 1
    assert list_outcomes(ran) in (["failed"], ["crashed"])


def test_a_crash_is_blamed_on_its_directive_alone(tmp_path):
    answer = 'os.abort() if "barrier" in text else right(text)'
    ran = run_parser(tmp_path, {"a.txt": LIST}, answer=answer)
    crashed = {id: outcome for id, outcome in ran.outcomes("parser").items() if outcome != "passed"}
    assert crashed == {"a.txt::#pragma omp barrier nowait": "crashed"}


def test_a_finding_in_a_program_has_its_line(tmp_path):
    ran = run_parser(tmp_path, {"a.c": PROGRAM}, answer='right(text).replace(" nowait", "")')
    assert [(f["code"], f["line"]) for f in list_findings(ran)] == [("parser.clause-lost", 8)]


@pytest.mark.parametrize(
    ("stated", "codes"),
    [
        ("for private (x,y)", set()),
        ("for private(y) private(x)", set()),
        ("for private(x)", {"parser.reprint-differs"}),
        ("for private(x, y) nowait", {"parser.reprint-differs"}),
    ],
)
def test_the_reprint_is_held_to_the_pass_line(tmp_path, stated, codes):
    files = {"a.txt": f"#pragma omp for private(x, y)\nPASS: #pragma omp {stated}\n"}
    assert run_parser(tmp_path, files).codes("parser") == codes


def test_a_newer_or_declined_directive_is_unsupported(tmp_path):
    files = {
        "layers.toml": '[compilers.old]\nkind = "refc"\nopenmp = "4.5"\nunsupported = ["hint()"]\n',
        "a.txt": "#pragma omp taskloop\n#pragma omp loop\n#pragma omp critical(a) hint(1)\n"
        "OPENMP: 5.0\n#pragma omp barrier\n",
    }
    ran = run_parser(tmp_path, files, "--compiler", "old")
    assert (ran.status, list_outcomes(ran)) == (0, ["passed", *["unsupported"] * 3])


def test_a_pass_says_that_an_operand_was_not_shown(tmp_path):
    directives = "#pragma omp target map(to: a[0:n])\n#pragma omp barrier\n"
    ran = run_parser(tmp_path, {"list.txt": directives}, "--compiler", "gcc")
    assert [len(case["notes"]) for case in ran.layer("parser")["cases"]] == [1, 0]
