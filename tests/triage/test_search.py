"""The reducer's edits and search, judged by plain predicates in place of compilers."""

import re

import pytest

from layers.cases.discovery import CaseFinder
from layers.config import Config
from layers.triage.drafts import make_draft
from layers.triage.reduction.passes import list_edits
from layers.triage.reduction.search import ALL_PASSES, OutOfTime, Rigour, Search
from layers.triage.reduction.sheets import Sheet
from support import write_files


def open_sheet(folder, files):
    write_files(folder, files)
    [case] = CaseFinder(Config(folder)).find([folder / next(iter(files))])
    return Sheet(make_draft(case), keeps_main=True)


def squeeze(text):
    return " ".join(text.split())


def in_main(body, before=""):
    return f"{before}\nint main(void) {{\n{body}\n}}\n"


LOOP = "for (int i = 0; i < 100; i++) f(i);"
FORTRAN_LOOP = "do i = 1, 100\ncall f(i)\nend do"


@pytest.mark.parametrize(
    ("name", "kind", "text", "offered"),
    [
        ("a.c", "statements", in_main("int n = 4;\nf(n);\ng();"), in_main("g();")),
        ("a.c", "statements", in_main("h();\ng();", "void h(void) {}"), in_main("g();")),
        ("a.c", "statements", in_main("#pragma omp single\nf();\ng();"), in_main("g();")),
        (
            "a.c",
            "blocks",
            in_main("if (c)\n#pragma omp task\nf();"),
            in_main("#pragma omp task\nf();"),
        ),
        ("a.c", "blocks", in_main(f"#pragma omp for\n{LOOP}"), in_main("int i = 0; f(i);")),
        ("a.c", "blocks", in_main("#ifdef A\nf();\n#else\ng();\n#endif"), in_main("g();")),
        ("a.c", "lists", in_main("int a, b, c;\nf(b);"), in_main("int b;\nf(b);")),
        ("a.c", "lists", in_main('printf("%d %ld\\n", a, b);'), in_main('printf("%d\\n", a);')),
        ("a.c", "names", in_main("f(SQ(2));", "#define SQ(x) x * \\\n x"), in_main("f(2 * 2);")),
        (
            "a.c",
            "names",
            in_main("g(h(3));", "int h(int n) { f(n); return 1; }"),
            in_main("f(3); g(1);"),
        ),
        ("a.c", "names", in_main('_Pragma("omp barrier")'), in_main("#pragma omp barrier")),
        (
            "a.c",
            "numbers",
            in_main(f"int a[100];\n{LOOP}"),
            in_main(f"int a[2];\n{LOOP}").replace("100", "2"),
        ),
        (
            "a.c",
            "clauses",
            "#pragma omp for private(a, b) \\\n nowait",
            "#pragma omp for private(a, b)",
        ),
        (
            "a.c",
            "clauses",
            "#pragma omp target map(to: a[0:n], b)",
            "#pragma omp target map(to: b)",
        ),
        (
            "a.c",
            "clauses",
            "#pragma omp teams loop num_teams(2) order(concurrent)",
            "#pragma omp loop order(concurrent)",
        ),
        (
            "a.cpp",
            "statements",
            in_main("f<int>();\ng();", "template <class T> void f() {}"),
            in_main("g();"),
        ),
        ("a.c", "lists", "int f(void) { int n = 1; g(); return n; }", "void f(void) { g(); }"),
        ("a.cpp", "blocks", "namespace n { int x; }", "int x;"),
        (
            "a.f90",
            "statements",
            "program p\ninteger :: a, b\na = 1\nb = 2\nend",
            "program p\ninteger :: b\nb = 2\nend",
        ),
        ("a.f90", "directives", "!$omp single\nx = 1\n!$omp end single nowait\nend", "x = 1\nend"),
        ("a.f90", "blocks", f"!$omp do\n{FORTRAN_LOOP}\nend", "i = 1\ncall f(i)\nend"),
        (
            "a.f90",
            "clauses",
            f"!$OMP DO PRIVATE(a) &\n!$OMP& ORDERED\n{FORTRAN_LOOP}",
            f"!$OMP DO PRIVATE(a)\n{FORTRAN_LOOP}",
        ),
        (
            "a.f90",
            "clauses",
            f"!$omp parallel do\n{FORTRAN_LOOP}\n!$omp end parallel do",
            f"!$omp do\n{FORTRAN_LOOP}\n!$omp end do",
        ),
        (
            "a.f90",
            "names",
            "program p\ncall s(2)\nend\nsubroutine s(n)\ninteger :: n, k\nk = n\nend",
            "program p\ninteger :: k\nk = 2\nend",
        ),
        (
            "a.f",
            "statements",
            "      do 10 i = 1,\n     & 5\n      x = i\n   10 continue\n      y = 1\n      end",
            "y = 1\nend",
        ),
    ],
)
def test_an_edit_is_offered(tmp_path, name, kind, text, offered):
    sheet = open_sheet(tmp_path, {name: text})
    edits = map(sheet.outline.add_orphans, list_edits(sheet.outline, kind))
    assert squeeze(offered) in [squeeze(sheet.apply(edit).text) for edit in edits]


def has(*words):
    return lambda draft, _rigours: all(word in "".join(draft.files.values()) for word in words)


def test_a_program_in_several_files_becomes_one(tmp_path):
    sheet = open_sheet(
        tmp_path,
        {
            "main.c": "// layers: sources = lib/work.c idle.c\n// layers: flags = -Iinclude\n"
            + "#include <size.h>\n"
            + in_main("work(SIZE);\nidle();"),
            "lib/work.c": '#include "../include/size.h"\nvoid work(int n) {\nbad(n);\nfine();\n}\n',
            "idle.c": "void idle(void) {}\n",
            "include/size.h": "#define SIZE 3\n",
        },
    )
    assert list(sheet.draft.files) == ["main.c", "work.c", "idle.c", "size.h"]

    def calls_bad(draft, _rigours):
        text = "".join(draft.files.values())
        is_reached = (
            "void work" not in text or "work(" in draft.files["main.c"].partition("main")[2]
        )
        return bool(re.search(r"bad\(", text)) and is_reached

    search = Search(sheet, calls_bad)
    search.run(ALL_PASSES)
    assert search.best.files == {"main.c": "int main(void) {\n  bad(3);\n}\n"}


def test_one_statement_of_hundreds_takes_few_trials_and_jobs_change_nothing(tmp_path):
    sheet = open_sheet(tmp_path, {"a.c": in_main("".join(f"f{n}();\n" for n in range(500)))})
    searches = [Search(sheet, has("f317("), jobs=jobs) for jobs in (1, 3)]
    for search in searches:
        search.run(ALL_PASSES)
        assert search.best.files["a.c"] == "int main(void) {\n  f317();\n}\n"
    assert searches[0].trials < 25


@pytest.mark.parametrize("level", [Rigour.SAFE, Rigour.FULL])
def test_a_cut_that_a_costlier_check_refuses_is_taken_back(tmp_path, level):
    sheet = open_sheet(tmp_path, {"a.c": in_main("a();\nsetup();\nb();\nc();\nbad();\nd();")})

    def check(draft, rigours):
        return has("bad(", *(["setup("] if level in rigours else []))(draft, rigours)

    search = Search(sheet, check)
    search.run(ALL_PASSES)
    assert search.best.files["a.c"] == "int main(void) {\n  setup();\n  bad();\n}\n"


def test_out_of_time_nothing_unchecked_is_offered(tmp_path):
    sheet = open_sheet(tmp_path, {"a.c": in_main("a();\nbad();")})
    search = Search(sheet, has("bad("), deadline=0)
    with pytest.raises(OutOfTime):
        search.run(ALL_PASSES)
    assert search.best.files == sheet.draft.files
