import os

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from layers.cases import Benchmark
from layers.cases.discovery import CaseFinder
from layers.config import load_config
from layers.errors import UsageError
from layers.run.plan import Request, compile_keywords, plan_cases, take_shard
from support import write_files

MAIN = "int main(void) { return 0; }\n"
LIST = """\
Prose: it is ignored.
#pragma omp parallel private(x)
PASS: #pragma omp parallel private (x)

EXPECT: invalid
#pragma omp parallel \\
   nowait
!$OMP parallel &
!$OMP& shared(a)
"""


@pytest.fixture
def find(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)

    def find(files, *paths):
        write_files(tmp_path, files)
        return CaseFinder(load_config()).find([tmp_path / path for path in paths or ["."]])

    return find


def describe(cases):
    return [(case.id, case.line, case.language, case.valid, case.reprint) for case in cases]


def test_a_list_gives_one_case_a_directive(find):
    reprint = "#pragma omp parallel private (x)"
    assert describe(find({"a.txt": LIST})) == [
        ("a.txt::#pragma omp parallel private(x)", 2, "c", True, reprint),
        ("a.txt::#pragma omp parallel nowait", 6, "c", False, None),
        ("a.txt::!$OMP parallel shared(a)", 8, "fortran", True, None),
    ]


@pytest.mark.parametrize(
    "saved",
    [
        LIST.replace("\n", "\r\n").encode(),
        b"\xef\xbb\xbf" + LIST.encode(),
        LIST.encode("utf-16"),
        LIST.replace("Prose", "Pros\xe9").encode("latin-1"),
        LIST.rstrip().encode(),
        LIST.replace("\n#", "\n\t#").encode(),
        LIST.replace("\n#pragma omp", "\n#  pragma\tomp").encode(),
    ],
)
def test_a_list_reads_the_same_however_it_was_saved(find, saved):
    assert describe(find({"a.txt": saved})) == describe(find({"a.txt": LIST}))


def test_a_directives_id_follows_its_text_and_not_its_line(find):
    before = [case.id for case in find({"a.txt": LIST})]
    assert [case.id for case in find({"a.txt": "#pragma omp barrier\n" + LIST})][1:] == before


def test_a_repeated_directive_is_a_case_of_its_own(find):
    assert len({case.id for case in find({"a.txt": "#pragma omp barrier\n" * 3})}) == 3


@pytest.mark.parametrize(
    ("line", "cause"),
    [
        ("EXPCT: invalid", "unknown marker"),
        ("expect: invalid", "unknown marker"),
        ("EXPECT: invalde", "takes 'invalid'"),
        ("EXPECT invalid", "colon"),
        ("PAS: #pragma omp barrier", "unknown marker"),
        ("PASS:", "takes the reprinted"),
        ("EXPECT: invalid", "no directive follows"),
        ("#pragam omp barrier", "starts with"),
        ("FORMAT: 2", "only format"),
    ],
)
def test_a_marker_that_would_be_ignored_is_an_error(find, line, cause):
    with pytest.raises(UsageError, match=f"a.txt:2: .*{cause}"):
        find({"a.txt": f"#pragma omp barrier\n{line}\n"})


def test_a_corpus_works_as_it_lies(find):
    files = {
        "CMakeLists.txt": "PASS: anything\nadd_test(x)\n",
        "data.txt": b"\0\1\2",
        "sub/x.c": MAIN,
        "sub/x.h": "",
        "y.f90": "end\n",
        ".git/z.c": MAIN,
        "app/bench.toml": "",
        "app/app.c": MAIN,
    }
    cases = find(files)
    assert [case.id for case in cases] == ["y.f90", "app", "sub/x.c"]
    assert isinstance(cases[1], Benchmark)


def test_an_id_is_the_same_however_the_file_is_named(find):
    assert [case.id for case in find({"d/x.c": MAIN}, "d", "d/x.c", "d/../d/x.c")] == ["d/x.c"]


@pytest.mark.parametrize(
    ("files", "path", "message"),
    [
        ({}, "absent.c", "no such file"),
        ({"notes.txt": "hello"}, "notes.txt", "this is no case"),
        ({"x.c": b"int a;\n\0\1"}, ".", "x.c:2: this is a binary file"),
        ({"x.c": MAIN, "y.expected": "", "y.o": ""}, ".", "y.expected: no program"),
        ({"x.c": MAIN, "X.expected": ""}, "x.c", "call it x.expected"),
        ({"x.c": MAIN, "x.expcted": ""}, ".", "call it x.expected"),
        ({"x.c": MAIN, "x.expected.out": ""}, ".", "call it x.expected"),
        ({"x.c": MAIN, "ReferenceResults/x.c.output": ""}, ".", "call it referenceResults/rose_x"),
        ({"x.FOR": "!$OMP BARRIER"}, ".", "x.FOR: nothing reads this suffix"),
        ({"b/Bench.toml": ""}, ".", "call it bench.toml"),
        ({"layers.toml.txt": ""}, ".", "call it layers.toml"),
        ({"x.c": MAIN, "layers.toml": "[[suite]]\ninclude = ['*.cc']"}, ".", "matches no case"),
        ({"x.txt": "#pra\u200bgma omp barrier"}, ".", "x.txt:1: .* U.200B"),
        ({"x.txt": "#pragma omp flush(a,\xa0b) // \u200b"}, ".", "x.txt:1: .* U.00A0 .* spoils"),
        ({"layers.toml": "timeout =\xa01"}, ".", "toml:1: invalid TOML.* U.00A0"),
        ({"x.txt": "\x1a#pragma omp barrier"}, ".", "x.txt:1: .* U.001A"),
        ({"x.txt": "#pragma omp barrier\npragma omp flush"}, ".", "x.txt:2: a directive starts"),
        ({"x.txt": "#pragma omp barrier\n\u200bEXPECT: invalid"}, ".", "x.txt:2: no directive"),
        ({"x.c": "//\u200b layers: flgs = -DX"}, ".", "x.c:1: unknown key"),
        ({"y.txt": "#pragma omp barrier", "y.expected": ""}, ".", "y.expected: no program"),
        ({"x.c": "// layers: up-to = ast", "x.expected": ""}, ".", "x.expected: this is never"),
        (
            {"x.c": "\n// layers: flgs = -DX"},
            ".",
            "x.c:2: unknown key 'flgs'; did you mean 'flags'",
        ),
        ({"x.c": "/*\n * layers: flags -DX */"}, ".", "x.c:2: write this as"),
        ({"x.c": "// layer: flags = -DX"}, ".", "x.c:1: write this as"),
        ({"x.c": "// layers: flags = 'a"}, ".", "x.c:1: can't split"),
        ({"x.c": "// layers: sources = y.c"}, ".", "x.c:1: the source 'y.c' doesn't exist"),
        ({"x.c": "// layers: up-to = cpus"}, ".", "x.c:1: unknown layer 'cpus'"),
        ({"x.c": "// layers: up-to = ast\n// layers: args = 1"}, ".", "x.c:2: 'args' is never"),
        ({"layers.toml": "\n[[suite]]\nflag = []"}, ".", "toml:3: unknown key 'flag'; did you"),
        ({"layers.toml": "\ntimeout = 'long'"}, ".", "layers.toml:2: Expected `float`"),
        ({"layers.toml": "\n\ncompiler = "}, ".", "layers.toml.*invalid TOML"),
        ({"layers.toml": "[[suite]]\natol = inf"}, ".", "toml:2: 'atol' must be a finite"),
        ({"layers.toml": "[[suite]]\ncompare = 'sort'"}, ".", "toml:2: .* did you mean 'sorted'"),
        ({"layers.toml": "version = 2"}, ".", "layers.toml:1: format version 2 is unknown"),
    ],
)
def test_a_bad_file_is_named_with_its_line_and_cause(find, files, path, message):
    with pytest.raises(UsageError, match=message):
        find(files, path)


def test_a_named_pipe_is_not_waited_for(find, tmp_path):
    os.mkfifo(tmp_path / "log.txt")
    assert find({}) == []
    os.mkfifo(tmp_path / "x.c")
    with pytest.raises(UsageError, match="named pipe"):
        find({})


def test_a_link_to_a_missing_folder_is_an_error(find, tmp_path):
    (tmp_path / "more").symlink_to("gone")
    with pytest.raises(UsageError, match="leads nowhere"):
        find({"x.c": MAIN})


def test_programs_whose_names_differ_in_case_each_have_their_sidecar(find):
    assert len(find({"x.c": MAIN, "X.c": MAIN, "X.expected": ""})) == 2


def test_prose_and_strings_are_no_annotations(find):
    text = '// layers: the depth of the net\nchar *s = "// layers: nonsense = 1";\n'
    assert find({"x.c": text})[0].annotations == ()


def test_suites_give_settings_and_exclusions(find, tmp_path):
    config = """
        [[suite]]
        include = ["old/*.c"]
        exclude = ["old/skip_*.c"]
        flags = ["-I", "include", "-DOLD"]
        sources = ["lib/util.c"]
        compare = "sorted"
        up-to = "ast"
    """
    files = dict.fromkeys(["old/a.c", "old/skip_b.c", "old/deep/c.c", "lib/util.c"], MAIN)
    files["old/a.c"] += "// layers: flags = -I.\n"
    cases = find({**files, "layers.toml": config}, "old")
    assert [case.id for case in cases] == ["old/a.c", "old/deep/c.c"]
    assert cases[0].flags == (f"-I{tmp_path}/include", "-DOLD", f"-I{tmp_path}/old")
    assert cases[0].sources == (tmp_path / "lib/util.c",)
    assert cases[0].find("compare").value == "sorted"
    assert cases[1].flags == ()
    plan = plan_cases(Request(), load_config())
    assert {name: len(cases) for name, cases in plan.items() if cases} == {"parser": 1, "ast": 1}


def test_settings_may_live_in_pyproject(find):
    find({"pyproject.toml": b'\xef\xbb\xbf[tool.layers]\r\ncompiler = "gcc"\r\n'})
    assert load_config().compiler == "gcc"


def test_a_suite_that_matches_nothing_is_an_error(find, tmp_path):
    write_files(tmp_path, {"layers.toml": '[[suite]]\ninclude = ["tets/*.c"]'})
    with pytest.raises(UsageError, match="has no case"):
        plan_cases(Request(), load_config())


@pytest.mark.parametrize(
    ("expression", "selected"),
    [
        ("parallel for", [0]),
        ("PARALLEL", [0, 1]),
        ("parallel and not for", [1]),
        ("(task or simd) and not parallel", [2]),
        ("android", []),
    ],
)
def test_keywords_select_by_id(expression, selected):
    ids = ["a::omp parallel for simd", "a::omp parallel", "task.c"]
    assert [i for i, text in enumerate(ids) if compile_keywords(expression)(text)] == selected


@pytest.mark.parametrize("expression", ["a and", "(a", "private(x)", "()", "a not b"])
def test_a_bad_expression_is_refused(expression):
    with pytest.raises(UsageError, match="-k can't read"):
        compile_keywords(expression)


def test_shards_part_the_cases(find):
    cases = find({f"{number}.c": MAIN for number in range(30)})
    shards = [take_shard(cases, index, 3) for index in (1, 2, 3)]
    assert all(shards)
    assert sorted(case.id for shard in shards for case in shard) == [case.id for case in cases]


PIECES = ["#pragma omp ", "!$omp", "&", "\\", "\n", "PASS:", "EXPECT: invalid", "// layers: ", "="]
PIECES += ["flags", "/*", "*/", '"', "[[suite]]", "include", "[", "]", "1", "\0", "é", " "]


@settings(max_examples=150, derandomize=True, deadline=None, database=None)
@given(text=st.lists(st.sampled_from(PIECES)).map("".join))
def test_any_text_is_read_or_refused_clearly(tmp_path_factory, text):
    folder = tmp_path_factory.getbasetemp() / "fuzzed"
    write_files(folder, dict.fromkeys(["a.txt", "a.c", "a.f90", "a.toml"], text))
    finder = CaseFinder(load_config())
    for name in ("a.txt", "a.c", "a.f90", "a.toml"):
        try:
            load_config(folder / name) if name == "a.toml" else finder.find([folder / name])
        except UsageError as error:
            assert error.file == folder / name
