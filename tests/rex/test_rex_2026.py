"""The shapes that REX's sources of 2026 describe."""

import pytest

from rex_support import SHAPED, copy_with_edit, list_codes, replay
from support import run_layers, write_files, write_script

# Stops at the first directive that has `nowait`, names it and aborts. refc prints the others.
NAMES_THE_DIRECTIVE = r"""
echo "$*" >> "$(dirname "$0")/calls"
if text=$(grep -m1 -e nowait -e ',,' "${!#}"); then
  echo "REX_OMP_AST_INVARIANT[parser]: OpenMP parser rejected '${text#*pragma}'" >&2
  echo "  1:9: syntax error, unexpected NOWAIT" >&2
  kill -ABRT $$
fi
exec refc "$@"
"""


@pytest.fixture(scope="module")
def analysed(tmp_path_factory):
    names = [folder.parent.name for folder in SHAPED.glob("*/analyzing")]
    return replay(tmp_path_factory.mktemp("analysed"), SHAPED, "semantic", names)


def test_a_tagged_abort_is_a_refusal_of_the_directive_that_it_names(analysed):
    case = analysed["refused_clause"]
    assert (case["outcome"], case["unchecked"]) == ("passed", 0)


def test_a_refusal_without_a_line_is_checked_for_its_reason(analysed, tmp_path):
    case = analysed["refused_item"]
    assert (case["outcome"], case["checked"], case["unchecked"]) == ("passed", 1, 1)
    other = copy_with_edit(tmp_path, SHAPED, "refused_item", "*/stderr", "repeats", "lacks")
    case = replay(tmp_path, other, "semantic", ["refused_item"])["refused_item"]
    assert list_codes(case) == {"semantic.error-reason"}


def test_a_broken_invariant_is_a_crash_that_its_tag_heads(analysed):
    case = analysed["broken_invariant"]
    assert case["outcome"] == "crashed"
    assert case["findings"][0]["message"].startswith("REX_OMP_INVARIANT[statement-tree-edge]")
    assert "c0ffee" not in case["findings"][0]["message"]


def test_a_feature_that_it_says_it_lacks_is_unsupported(analysed):
    assert analysed["unsupported"]["outcome"] == "unsupported"


def test_scalars_in_a_map_are_notation_but_an_array_that_never_returns_is_not(analysed):
    assert analysed["folded"]["outcome"] == "passed", analysed["folded"]
    assert list_codes(analysed["array_to"]) == {"semantic.map-wrong"}


def test_a_checkpoint_is_read_by_its_shape(tmp_path):
    case = replay(tmp_path, SHAPED, "ast", ["checkpoint"])["checkpoint"]
    assert (case["outcome"], case["notes"], case["unchecked"]) == ("passed", [], 0)


@pytest.mark.parametrize(
    ("old", "new"),
    [
        ("SgOmpFirstprivateClause", "SgOmpSharedClause"),
        ('"symbol_name": "a"', '"symbol_name": "b"'),
        ('"symbol_name": "n"', '"symbol_name": "m"'),
    ],
    ids=["a clause of a list node", "a wrapped map item", "an item of flush"],
)
def test_a_wrong_node_fails_although_the_pragmas_are_right(tmp_path, old, new):
    faulty = copy_with_edit(tmp_path, SHAPED, "checkpoint", "*/*.json", old, new)
    case = replay(tmp_path, faulty, "ast", ["checkpoint"])["checkpoint"]
    assert any(code.startswith("ast.clause-") for code in list_codes(case))


def test_a_batch_is_not_bisected_when_the_message_names_the_directive(tmp_path):
    valid = [f"#pragma omp parallel num_threads({count})\n" for count in range(1, 33)]
    valid.insert(11, "#pragma omp single nowait\n")
    invalid = "EXPECT: invalid\n#pragma omp parallel nowait\n"
    write_files(tmp_path, {"list.txt": "".join(valid) + invalid})
    compiler = write_script(tmp_path / "rose", NAMES_THE_DIRECTIVE)
    options = ("--only", "parser", "-j1", "--compiler", f"rex:{compiler}")
    ran = run_layers("run", "list.txt", *options, cwd=tmp_path)
    [failed] = [case for case in ran.layer("parser")["cases"] if case["findings"]]
    assert "single nowait" in failed["id"]
    assert list_codes(failed) == {"parser.valid-rejected"}
    assert (tmp_path / "calls").read_text().count("directives_") == 3


@pytest.mark.parametrize("name", ["cxx_count", "fortran_count"])
def test_cxx_and_fortran_output_is_built_and_run(tmp_path, name):
    case = replay(tmp_path, SHAPED, "cpu", [name])[name]
    assert case["outcome"] == "passed", case


@pytest.mark.parametrize("name", ["cxx_count", "fortran_count"])
def test_cxx_and_fortran_output_must_start_its_regions(tmp_path, name):
    case = replay(tmp_path, SHAPED, "lowering", [name])[name]
    assert (case["outcome"], case["unchecked"]) == ("passed", 0)
    assert case["checked"] > 2
    faulty = copy_with_edit(tmp_path, SHAPED, name, "lowering/rose*", "__kmpc_fork_call", "run")
    case = replay(tmp_path, faulty, "lowering", [name])[name]
    assert list_codes(case) == {"lowering.outlined-missing"}


@pytest.mark.slow
@pytest.mark.parametrize(
    ("name", "file", "old", "new"),
    [
        ("cxx_count", "lowering/rex_lib*", "add(2)", "add(3)"),
        ("fortran_count", "lowering/rose*", "n + 2", "n + 3"),
    ],
)
def test_wrong_cxx_and_fortran_output_fails(tmp_path, name, file, old, new):
    faulty = copy_with_edit(tmp_path, SHAPED, name, file, old, new)
    assert "cpu.wrong-output" in list_codes(replay(tmp_path, faulty, "cpu", [name])[name])
