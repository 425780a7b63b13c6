"""Each fault is seeded in the tree that refc really built, and must get its own finding."""

import pytest
from msgspec.structs import replace

from ast_tests import LAYER
from layers.cases import Program
from layers.compilers import open_compiler
from layers.config import Config
from layers.evidence.tree import HIDDEN, ClauseNode, DirectiveNode, Gap, Statement, Tree
from layers.layer import Context
from layers.workspace import open_workspace
from support import write_files

SOURCE = """\
#define N 8
void work(int *a, int *b, int n) {
#pragma omp target map(tofrom: a[0:N]) map(to: b[0:n])
  {
#pragma omp parallel for num_threads(2) schedule(dynamic, 4)
    for (int i = 0; i < n; i++) a[i] = b[i];
  }
// #pragma omp barrier
#pragma omp critical(update)
  a[0]++;
  b[0]++;
#pragma omp taskwait
}
"""
PRAGMA = "#pragma omp critical(update)\n"
SAVED = """\
#pragma omp target  map(tofrom : a[0:8]) map(to : b[0:n])
#pragma omp parallel  num_threads(2)
#pragma omp for  schedule(dynamic , 4)
// #pragma omp barrier
#pragma omp critical (update)
#pragma omp taskwait
"""


@pytest.fixture
def judge(tmp_path, monkeypatch):
    def check(change=lambda tree: tree, source=SOURCE, saved=None):
        write_files(tmp_path, {"work.c": source})
        if saved is not None:
            write_files(tmp_path, {"referenceResults/rose_work.c.output": saved})
        with open_workspace() as workspace:
            compiler = open_compiler("refc", Config(tmp_path), workspace)
            program = Program("work.c", tmp_path / "work.c")
            tree = change(compiler.build_tree(program))
            monkeypatch.setattr(compiler, "build_tree", lambda _: tree)
            return LAYER.check(program, Context(compiler))

    return check


def codes(verdict):
    return {finding.code for finding in verdict.findings}


def edit(name, change):
    """Replace the node of this name with the nodes that `change` returns."""

    def visit(nodes):
        for node in nodes:
            inner = replace(node, children=tuple(visit(node.children)))
            yield from change(inner) if node.name == name else [inner]

    return lambda tree: replace(tree, roots=tuple(visit(tree.roots)))


def alter(directive, /, **fields):
    return edit(directive, lambda node: [replace(node, **fields)])


def clauses(**arguments):
    return tuple(ClauseNode(*pair) for pair in arguments.items())


def maps(*arguments):
    return alter("target", clauses=tuple(ClauseNode("map", text) for text in arguments))


def split(outer, inner, nested=True):
    def cut(node):
        loop = replace(node, name="for", clauses=inner)
        region = replace(node, name="parallel", clauses=outer, statement=Statement("directive"))
        return [replace(region, children=(loop,))] if nested else [region, loop]

    return edit("parallel for", cut)


THREADS, SCHEDULE = clauses(num_threads="2"), clauses(schedule="dynamic, 4")
FAULTS = {
    "empty tree": (lambda tree: replace(tree, roots=()), "node-missing"),
    "lost node": (edit("taskwait", lambda node: []), "node-missing"),
    "doubled node": (edit("taskwait", lambda node: [node, node]), "node-unexpected"),
    "node from a comment": (
        edit("critical", lambda node: [DirectiveNode("barrier", node.file, 8), node]),
        "node-unexpected",
    ),
    "other directive": (alter("taskwait", name="taskyield"), "node-wrong"),
    "lost leaf": (alter("parallel for", name="parallel"), "node-wrong"),
    "lost clause": (alter("parallel for", clauses=THREADS), "clause-missing"),
    "lost name": (alter("critical", argument=None), "clause-missing"),
    "lost item": (maps("tofrom: a[0:8]"), "clause-missing"),
    "lost chunk": (
        alter("parallel for", clauses=THREADS + clauses(schedule="dynamic")),
        "clause-wrong",
    ),
    "to for tofrom": (maps("to: a[0:8]", "to: b[0:n]"), "clause-wrong"),
    "other bound": (maps("tofrom: a[0:7]", "to: b[0:n]"), "clause-wrong"),
    "invented clause": (alter("taskwait", clauses=clauses(nowait=None)), "clause-unexpected"),
    "clause on the other part": (split(SCHEDULE, THREADS), "clause-misplaced"),
    "next statement": (alter("critical", statement=Statement("expression", 11)), "statement-wrong"),
    "no statement": (alter("critical", statement=None), "statement-wrong"),
    "standalone with a statement": (
        alter("taskwait", statement=Statement("block", 13)),
        "statement-wrong",
    ),
    "child beside its parent": (
        edit("target", lambda node: [replace(node, children=()), *node.children]),
        "nesting-wrong",
    ),
    "parts side by side": (split(THREADS, SCHEDULE, nested=False), "nesting-wrong"),
    "other function": (alter("taskwait", function="main"), "nesting-wrong"),
    "other line": (alter("taskwait", line=2), "line-wrong"),
    "reversed": (lambda tree: replace(tree, roots=tree.roots[::-1]), "order-wrong"),
}


@pytest.mark.parametrize(("fault", "code"), FAULTS.values(), ids=FAULTS)
def test_a_fault_in_the_tree_is_named(judge, fault, code):
    assert codes(judge(fault)) == {f"ast.{code}"}


@pytest.mark.parametrize(
    "change",
    [
        lambda tree: tree,
        split(THREADS, SCHEDULE),
        maps("to : b[:n]", "a[0:(4 + 4)]"),
        maps(f"tofrom: a{HIDDEN}", f"to: b{HIDDEN}"),
        alter("taskwait", argument=HIDDEN),
    ],
)
def test_a_harmless_difference_passes(judge, change):
    assert not judge(change).findings


def test_a_declared_gap_is_excused_and_reported(judge):
    def hide(tree):
        return Tree(alter("critical", statement=None)(tree).roots, gaps={Gap.STATEMENTS})

    verdict = judge(hide)
    assert not verdict.findings
    assert Gap.STATEMENTS in verdict.notes[-1]


def test_a_commented_out_directive_alone_must_get_no_node(judge):
    source = "void f(void) {\n// #pragma omp barrier\n}\n"
    assert not judge(source=source).findings
    stray = Tree((DirectiveNode("barrier", line=2),))
    assert codes(judge(lambda _: stray, source)) == {"ast.node-unexpected"}


def test_an_open_parenthesis_in_inactive_text_widens_no_statement(judge):
    source = SOURCE.replace("#define N 8\n", "#define N 8\n#if 0\n(\n#endif\n")
    fault = alter("critical", statement=Statement("expression", 14))
    assert codes(judge(fault, source)) == {"ast.statement-wrong"}


def unparse(text):
    return lambda tree: replace(tree, unparsed=text)


def reformat(text):
    """As an unparser that prints everything anew would."""
    return text.replace("a[i] = b[i];", "{ a[i] = (b[i]); }").replace("0:N", "0:8")


MOVED = SOURCE.replace(f"{PRAGMA}  a[0]++;\n", f"  a[0]++;\n{PRAGMA}")
UNPARSED_FAULTS = {
    "empty": "",
    "lost directive": SOURCE.replace(PRAGMA, ""),
    "lost clause": SOURCE.replace(" num_threads(2)", ""),
    "commented out": SOURCE.replace(PRAGMA, f"// {PRAGMA}"),
    "inactive": SOURCE.replace(PRAGMA, f"#if 0\n{PRAGMA}#endif\n"),
    "comment made active": SOURCE.replace("// #", "#"),
    "other macro": SOURCE.replace("N 8", "N 9"),
    "moved": MOVED,
    "moved and reformatted": reformat(MOVED),
    "taken out of its region": reformat(SOURCE).replace("  {\n", "  {}\n  {\n"),
    "broken": f"#error\n{SOURCE}",
}


@pytest.mark.parametrize("text", UNPARSED_FAULTS.values(), ids=UNPARSED_FAULTS)
def test_the_unparsed_source_must_keep_each_directive(judge, text):
    assert codes(judge(unparse(text))) == {"ast.unparsed-differs"}


def test_the_unparsed_source_may_be_reformatted_and_split(judge):
    cut = "parallel num_threads(2)\n#pragma omp for"
    text = reformat(SOURCE).replace("parallel for num_threads(2)", cut)
    assert not judge(unparse(text)).findings


def test_saved_lines_match_spacing_and_macros_aside(judge):
    assert not judge(saved=SAVED).findings


@pytest.mark.parametrize(
    "saved",
    [
        "",
        SAVED.replace("tofrom", "to"),
        SAVED.replace("#pragma omp taskwait\n", ""),
        SAVED + "#pragma omp flush\n",
        SAVED.replace("omp barrier", "omp flush"),
    ],
)
def test_saved_lines_that_differ_fail(judge, saved):
    assert codes(judge(saved=saved)) == {"ast.reference-differs"}


def test_an_inactive_line_does_not_take_the_place_of_a_saved_one(judge):
    inactive = "#if 0\n#pragma omp taskwait\n#endif\n"
    assert not judge(source=inactive + SOURCE, saved=SAVED).findings
    assert not judge(source=inactive + SOURCE, saved=f"#pragma omp taskwait\n{SAVED}").findings
