"""What a source-to-source compiler writes must be the same program, and the same each time."""

import pytest

from support import run_layers, write_files, write_script

FUNCTION = """void scale(int n, int *a) {
#pragma omp parallel for num_threads( 2 )
  for (int i = 0; i < n; i++)
    a[i] = (i + 1) * 2;
}
"""
MAIN = """#include <stdio.h>
int main(void) {
  int a[4] = {0};
  scale(3, a);
  printf("%d %d at %d\\n", a[2], a[3], __LINE__);
}
"""
# Each file's name, its text, what the unparser does to it, and whether that changes its meaning.
EDITS = {
    "bound.c": (FUNCTION, "s/i < n/i <= n/", True),
    "shorter.c": (FUNCTION, "s/i < n/i < n - 1/", True),
    "printed.c": (FUNCTION + MAIN, "s/a.i. =/a[0] =/", True),
    "broken.c": (FUNCTION, "s/int i = 0/i = 0/", True),
    "rounded.c": (f"double k = 0.1234567, j;\n{FUNCTION}", "s/567, j/57; double j/", True),
    "exported.c": (f"static {FUNCTION}", "s/^static//", True),
    "respelled.c": (FUNCTION, "s/i++/i += 1/; s/2;/0x2;/", False),
    "normalised.c": (
        FUNCTION + MAIN,
        "s/i < n/i <= n - 1/; s/= (i.*2/&)/; s/= (i/= ((i/; s/^int main/\\n&/",
        False,
    ),
    "regrouped.c": (FUNCTION, "s/(i + 1)/i + 1/", True),
    "narrowed.c": (f"double k = 1;\n{FUNCTION}", "s/double/float/", True),
    "dropped.c": (FUNCTION + MAIN, "/scale(3/d", True),
    "renamed.c": (f"int g, h;\nvoid f(void) {{ g = 1; }}\n{FUNCTION}", "s/g =/h =/", True),
    "worded.c": (f'char *mode = "w";\n{FUNCTION}', 's/"w"/"a"/', True),
    "unsure.c": (FUNCTION, "s/a.i. =/a[0] =/", None),
}


def run_wrapped(folder, body, layer):
    compiler = write_script(folder / "rose", body)
    return run_layers("run", ".", "--only", layer, "--compiler", f"rex:{compiler}", cwd=folder)


@pytest.fixture(scope="module")
def cases(tmp_path_factory):
    folder = tmp_path_factory.mktemp("edits")
    write_files(folder, {name: text for name, (text, _, _) in EDITS.items()})
    edits = (f"[ ! -f rose_{n} ] || sed -i '{edit}' rose_{n}" for n, (_, edit, _) in EDITS.items())
    ran = run_wrapped(folder, "\n".join(['refc "$@" || exit', *edits]), "ast")
    return {case["id"]: case for case in ran.layer("ast")["cases"]}


@pytest.mark.parametrize("name", EDITS)
def test_ordinary_code_must_compute_the_same(cases, name):
    case, changes_meaning = cases[name], EDITS[name][2]
    codes = [finding["code"] for finding in case["findings"]]
    assert codes == (["ast.code-changed"] if changes_meaning else []), case
    assert case["unchecked"] == (changes_meaning is None)


def test_the_compiler_must_accept_its_own_output(tmp_path):
    write_files(tmp_path, {"x.c": FUNCTION})
    picky = '! grep -q "num_threads(2)" "${!#}" || exit 1\nrefc "$@"'
    assert run_wrapped(tmp_path, picky, "ast").codes("ast") == {"ast.unparsed-refused"}


@pytest.mark.parametrize(
    ("stamp", "codes"), [("$$", {"lowering.not-deterministic"}), ("$PWD", set())]
)
def test_two_runs_must_write_the_same_files(tmp_path, stamp, codes):
    write_files(tmp_path, {"x.c": FUNCTION})
    ran = run_wrapped(tmp_path, f'refc "$@" && echo "// {stamp}" >> rose_x.c', "lowering")
    assert ran.codes("lowering") == codes
    assert ran.status == len(codes)
