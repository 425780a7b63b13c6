"""The semantic layer through the command line."""

import pytest

from support import run_layers, write_files, write_script

SOURCE = "void work(void) {\n  int a[8];\n#pragma omp target device(0)\n  a[0] = 1;\n}\n"
OUTPUT = 'source="${@: -1}"; output="rose_$(basename "$source")"'


@pytest.mark.parametrize(
    ("script", "codes"),
    [
        ('refc "$@"', set()),
        (f'{OUTPUT}; refc "$@" && sed -i s/tofrom/to/ "$output"', {"semantic.map-wrong"}),
        (f'{OUTPUT}; refc "$@" && sed -i "s/device(0)//" "$output"', {"semantic.clause-changed"}),
        ('refc "${@/analyzing/ast_only}"', {"semantic.fact-missing"}),
        (f'{OUTPUT}; cp "$source" "$output"', {"compiler.no-evidence"}),
    ],
    ids=["right", "to for tofrom", "lost clause", "no analysis", "copying"],
)
def test_an_unannotated_program_judges_a_compiler(tmp_path, script, codes):
    write_files(tmp_path, {"x.c": SOURCE})
    compiler = f"rex:{write_script(tmp_path / 'compiler', script)}"
    ran = run_layers("run", "x.c", "--only", "semantic", "--compiler", compiler, cwd=tmp_path)
    assert (ran.status, ran.codes("semantic")) == (1 if codes else 0, codes)


def test_each_file_of_a_program_is_judged_and_counted(tmp_path):
    main = "// layers: sources = work.c\nvoid work(void);\nint main(void) { work(); }\n"
    wrong = SOURCE.replace("#pragma", "// layers: facts = map(to: a)\n#pragma")
    write_files(tmp_path, {"main.c": main, "work.c": wrong})
    ran = run_layers("run", "main.c", "--only", "semantic", cwd=tmp_path)
    [case] = ran.layer("semantic")["cases"]
    [finding] = case["findings"]
    assert (finding["file"], finding["line"]) == (str(tmp_path / "work.c"), 3)
    assert (case["checked"], case["unchecked"]) == (1, 0)
