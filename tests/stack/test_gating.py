"""The whole stack, on compilers that are wrong in one stage: scripts around the real refc."""

import pytest

from layers.registry import LAYER_NAMES
from support import run_layers, write_files, write_script

PROGRAM = """#include <stdio.h>
#define N 64
int main(void) {
  int a[N], sum = 0;  // filled on the device
#pragma omp target teams distribute parallel for num_teams(1) num_threads(2)
  for (int i = 0; i < N; i++) a[i] = 3 * i;
#pragma omp parallel for reduction(+ : sum) schedule(dynamic)
  for (int i = 0; i < N; i++) sum += a[i];
  printf("%d\\n", sum);
  return 0;
}
"""
FILES = {"x.c": PROGRAM, "x.expected": "6048\n"}
UP_TO_CPU = LAYER_NAMES[:5]

# By layer: the mode in which the compiler is wrong, and what it then does to its output.
FAULTS = {
    "parser": ("parse_only", "s/schedule *(dynamic)//"),
    "ast": ("ast_only", "s/SgOmpReductionClause/SgOmpSharedClause/"),
    "semantic": ("analyzing", "s/map(tofrom/map(to/"),
    "lowering": ("lowering", "s/rex_offload_init();//"),
    "cpu": ("lowering", "s/3 \\* i/2 * i/"),
}
# The compiler also reads its own output again, and lowers twice to show that it writes the same.
CALLS = ["parse_only", "ast_only", "ast_only", "analyzing", "lowering", "lowering"]
LAST_CALLS = {"parser": 1, "ast": 2, "semantic": 4, "lowering": 6, "cpu": 6}
USELESS = {
    "rejects everything": "echo 'x.c:1:1: error: no' >&2; exit 1",
    "writes nothing": "exit 0",
    "copies its input": 'f=${*: -1}; [ -f "$f" ] || exit 0; cat "$f" | tee "rose_${f##*/}"',
}


def wrap_refc(folder, mode, edit):
    body = f"""echo "$*" >> '{folder}/calls'
refc "$@" || exit
[[ $* != *:{mode}* ]] || find . -maxdepth 1 -type f -exec sed -i '{edit}' {{}} +"""
    return f"rex:{write_script(folder / 'compiler', body)}"


def test_a_program_with_no_annotation_passes_every_layer(tmp_path):
    """On refc, `marked.c` below is such a program."""
    write_files(tmp_path, {"it's é/x.c": PROGRAM})
    ran = run_layers("run", "it's é", "--compiler", "clang", cwd=tmp_path)
    assert ran.status == 0, ran.out
    assert ran.statuses == dict.fromkeys(UP_TO_CPU, "passed")
    assert [path.name for path in (tmp_path / "it's é").iterdir()] == ["x.c"]


@pytest.mark.parametrize("layer", FAULTS)
def test_the_broken_layer_is_named_and_those_above_do_not_run(tmp_path, layer):
    write_files(tmp_path, FILES)
    compiler = wrap_refc(tmp_path, *FAULTS[layer])
    ran = run_layers("run", "x.c", "--up-to", "gpu", "--compiler", compiler, cwd=tmp_path)
    index = LAYER_NAMES.index(layer)
    assert ran.status == 1
    assert list(ran.statuses.values()) == ["passed"] * index + ["failed"] + ["blocked"] * (
        5 - index
    )
    assert all(code.startswith(f"{layer}.") for code in ran.codes(layer))
    for above in ran.report["layers"][index + 1 :]:
        assert (above["blocked_by"], above["cases"]) == (layer, [])
    calls = [call for call in (tmp_path / "calls").read_text().splitlines() if "x.c" in call]
    modes = [call.split()[0].removeprefix("-rose:openmp:") for call in calls]
    assert modes == CALLS[: LAST_CALLS[layer]], (
        "no stage runs needlessly, and none above the failure"
    )


def test_keep_going_and_known_failures_let_a_case_go_on(tmp_path):
    write_files(tmp_path, FILES)
    options = ("x.c", "--up-to", "semantic", "--compiler", wrap_refc(tmp_path, *FAULTS["parser"]))
    ran = run_layers("run", *options, "--keep-going", cwd=tmp_path)
    assert (ran.status, list(ran.statuses.values())) == (1, ["failed", "passed", "passed"])
    ran = run_layers("run", *options, "--accept-failures", cwd=tmp_path)
    assert ran.status == 0
    assert [ran.outcomes(name)["x.c"] for name in ran.statuses] == ["xfailed", "passed", "passed"]


@pytest.mark.parametrize("kind", ["rex", "clang", "gcc"])
@pytest.mark.parametrize("body", USELESS.values(), ids=USELESS)
def test_a_useless_compiler_passes_no_layer(tmp_path, kind, body):
    lists = "#pragma omp parallel\nEXPECT: invalid\n#pragma omp parallel nowait\n"
    write_files(tmp_path, FILES | {"list.txt": lists})
    compiler = f"{kind}:{write_script(tmp_path / 'compiler', body)}"
    ran = run_layers("run", ".", "--keep-going", "--compiler", compiler, cwd=tmp_path)
    assert ran.status in (1, 3)
    assert "passed" not in ran.statuses.values()


@pytest.mark.parametrize(
    ("content", "place", "cause"),
    [
        (PROGRAM.replace("sum = 0;", "sum = ;"), "x.c:4", "is not valid C"),
        (PROGRAM.replace("stdio.h", "absent.h"), "x.c:1", "absent.h"),
        (b"\x7fELF\2\1\0\0", "x.c:1", "binary file"),
        (f"// layers: comapre = sorted\n{PROGRAM}", "x.c:1", "did you mean 'compare'"),
    ],
    ids=["invalid", "header", "binary", "key"],
)
def test_a_bad_case_is_blamed_and_not_the_compiler(tmp_path, content, place, cause):
    write_files(tmp_path, {"x.c": content})
    ran = run_layers("run", "x.c", "--up-to", "lowering", "--accept-failures", cwd=tmp_path)
    assert ran.status == 2
    assert f"{place}:" in ran.out + ran.err
    assert cause in ran.out + ran.err
    assert not (tmp_path / "known-failures.toml").exists()


@pytest.mark.parametrize("compiler", ["refc", "rex:refc"])
def test_a_file_as_people_save_it_gives_the_same_result(tmp_path, compiler):
    untidy = PROGRAM.replace("#pragma omp ", "#  pragma\tomp  ").replace("filled", "remplié")
    latin = untidy.replace("return 0", 'return sizeof "é" != 2')
    saved = {
        "latin.c": latin.replace("\n", "\r\n\r\n").rstrip().encode("latin-1"),
        "latin.expected": "6048\r\n".encode("utf-8-sig"),
        "marked.c": untidy.encode("utf-8-sig"),
        "layers.toml": "[[suite]]\r\ninclude = ['*.c']  # é".encode("utf-8-sig"),
    }
    write_files(folder := tmp_path / "a \"b\" 'é'", saved)
    ran = run_layers("run", "--compiler", compiler, cwd=folder)
    assert {path.name for path in folder.iterdir()} == {*saved, ".report.json"}
    assert ran.status == 0, ran.out
    for layer in UP_TO_CPU:
        assert ran.outcomes(layer) == {"latin.c": "passed", "marked.c": "passed"}


def test_a_compiler_s_configured_headers_reach_the_checks_and_the_reference(tmp_path):
    flags = "['-isystem', 'system', '-include', 'forced.h']"
    files = {
        "layers.toml": f"compiler = 'mine'\n[compilers.mine]\nkind = 'refc'\nflags = {flags}",
        "system/size.h": "#define N 64\n",
        "forced.h": "#define STEP 3\n",
        "x.c": PROGRAM.replace("#define N 64", "#include <size.h>").replace("3 * i", "STEP * i"),
    }
    write_files(tmp_path, files)
    ran = run_layers("run", "x.c", cwd=tmp_path)
    assert ran.statuses == dict.fromkeys(UP_TO_CPU, "passed"), ran.out
