"""What refc rejects and declines, where, and what it says."""

import re

import pytest

from refc.diagnostics import CompileError
from refc.features import HOST_FEATURES
from refc.stages import Compilation
from support import ROOT

LOOP = "for (i = 0; i < n; i++)"


def refuse(tmp_path, text):
    """`@` starts a directive, and `|` ends a line. The body starts on line 2."""
    body = text.replace("@", "#pragma omp ").replace("|", "\n")
    source = tmp_path / "input.c"
    source.write_text(f"struct s {{ int x; }} s; void f(int n, int i, int *a) {{\n{body}\n}}\n")
    with pytest.raises(CompileError) as refusal:
        Compilation(str(source)).lower()
    return refusal.value.diagnostics


@pytest.mark.parametrize(
    ("text", "line", "message"),
    [
        ("@parallel default(none) shared(a)|*a = n;", 3, "'n' must be in a data-sharing clause"),
        ("@target defaultmap(none: scalar)|*a = n;", 3, "because of defaultmap"),
        ("@parallel private(n) shared(n)|;", 2, "both private and shared"),
        ("@target map(n) firstprivate(n)|;", 2, "both 'map' and 'firstprivate'"),
        ("@parallel private(gone)|;", 2, "'gone' is not declared"),
        ("@parallel num_threads(gone)|;", 2, "'gone' is not declared"),
        ("@parallel private(f)|;", 2, "'f' is not a variable"),
        ("@parallel reduction(+: s)|;", 2, "no reduction '+' is declared"),
        ("@parallel copyin(n)|;", 2, "must be threadprivate"),
        ("@threadprivate(n)", 2, "must be static or global"),
        (f"@parallel private(n)|@for lastprivate(n)|{LOOP};", 3, "must be shared"),
        (f"@for firstprivate(i)|{LOOP};", 2, "is the loop variable"),
        ("@for|for (i = 1; i < n; i *= 2);", 3, "must add to 'i'"),
        ("@for|for (int j = {}; j < n; j++);", 3, "must start by setting one variable"),
        ("@for|for (i = 1; i < n; i--);", 3, "towards the bound"),
        (f"@for collapse(2)|{LOOP};", 2, "needs 2 nested loops"),
        (f"@for collapse(2)|{LOOP} {{ int m = i;|for (int j = 0; j < m; j++); }}", 4, "on 'm'"),
        (f"@for|{LOOP}|break;", 4, "'break' can't branch out of 'for'"),
        ("while (n)|@critical|continue;", 4, "'continue' can't branch out"),
        ("@parallel|return;", 3, "'return' can't branch out"),
        ("goto in;|@single|{ in:; }", 2, "'goto' can't branch into or out of 'single'"),
        ("switch (n) {|@task|{ case 1:; } }", 4, "can't branch into 'task'"),
        ("@single|{|@barrier|}", 4, "can't be closely nested inside 'single'"),
        ("@critical(x)|@parallel|@critical(x)|;", 4, "of the same name"),
        ("@target|{ n++;|@teams|; }", 4, "the only statement"),
        (f"@for|{LOOP}|@ordered|;", 4, "has an 'ordered' clause"),
        ("@single|{|@cancel for|}", 4, "directly inside 'for'"),
        (f"@for order(concurrent)|{LOOP}|@critical|;", 4, "order(concurrent)"),
        (f"@parallel|@loop bind(teams)|{LOOP};", 3, "can't be nested inside 'parallel'"),
        ("@declare reduction(add: int: omp_out += n)", 2, "may be used here, not 'n'"),
        ("@atomic|n = i;", 3, "none of the forms of 'atomic update'"),
        ('@error message("stop")', 2, '"stop"'),
        ("n = (1 + ;", 2, "at ';'"),
        ("#include <absent.h>", 2, "absent.h"),
        ("n = " + "(" * 300, 2, "nested more than 256 deep"),
    ],
)
def test_an_invalid_program_is_rejected_at_its_fault(tmp_path, text, line, message):
    [diagnostic] = refuse(tmp_path, text)
    assert (diagnostic.location.lineno, diagnostic.feature) == (line, None)
    assert message in diagnostic.message


def test_one_error_does_not_hide_the_next(tmp_path):
    found = refuse(tmp_path, "@parallel private(x)|;|@parallel|return;|@atomic|f(0, 0, 0);")
    assert [diagnostic.location.lineno for diagnostic in found] == [2, 5, 7]


@pytest.mark.parametrize(
    ("text", "feature"),
    [
        ("int v __attribute__((vector_size(16)));|@parallel|v += v;", "local type"),
        ("int inner(void) { return n; }", "nested function"),
        ("@allocate(n) align(64)", "allocate directive"),
        ("static _Thread_local int t;|@parallel|t++;", "thread-local"),
        ("int **p = &a;|@parallel reduction(+: p[0][:n])|;", "reduction item"),
        (f"@taskloop lastprivate(conditional: s)|{LOOP};", "conditional lastprivate"),
        (f"@split counts(1, omp_fill)|{LOOP};", "loop transformation"),
        ("@metadirective when(user={condition(n)}: parallel)|;", "variant"),
        ("@requires unified_shared_memory|@target|;", "requires"),
        ("@task depend(in: (([n][n])a)[1])|;", "array shaping"),
        ("@target default(firstprivate)|;", "openmp 6.0"),
        ("@taskgraph|;", "openmp 6.0"),
    ],
)
def test_what_it_cannot_lower_is_declined_by_name(tmp_path, text, feature):
    assert {diagnostic.feature for diagnostic in refuse(tmp_path, text)} == {feature}


def test_the_manual_lists_exactly_the_declared_features():
    manual = (ROOT / "docs" / "refc.md").read_text().partition("## Unsupported features")[2]
    assert re.findall(r"(?m)^\| `(.+?)` \|", manual) == list(HOST_FEATURES)
