"""Right programs that Clang or GCC prints in a surprising way pass, with their facts checked."""

import pytest

from support import run_layers, write_files

BOTH = {
    "statements.c": """\
void g(int n, int *a) {
#pragma omp parallel num_threads((int){4}) if((int[]){1, 2}[n]) shared(n)
  a[0] = n;
#pragma omp parallel for schedule(static, ({ int t = n; t + 1; })) num_threads((__typeof__(n))n)
  for (int i = 0; i < n; i++) a[i] = n;
}
""",
    "linear.c": """\
int f(int *out) {
  int pos = 0;
#pragma omp parallel for simd linear(pos : 2)
  for (int n = 0; n < 20; n++) { out[n] = pos; pos += 2; }
  return pos;
}
""",
    "loop.c": """\
int f(int *a, int product) {
#pragma omp parallel
#pragma omp loop reduction(* : product)
  for (int i = 0; i < 4; i++) product *= a[i];
#pragma omp parallel firstprivate(product)
  a[0] = product;
#pragma omp target teams distribute parallel for shared(a)
  for (int i = 0; i < 4; i++) a[i] = i;
  return product;
}
""",
    "lambdas.cpp": """\
struct Pair { int u, v; };
void g(int n, Pair p) {
  auto copy = [&p]() { p.u = p.v; };
#pragma omp target
  { p.v++; copy(); }
#pragma omp parallel num_threads([&] { return n; }()) shared(n)
  n++;
}
""",
    "results.cpp": """\
int cell;
struct Acc { int n; Acc() : n(0) {} ~Acc() {} };
#pragma omp declare reduction(merge : Acc : omp_out.n += omp_in.n)
Acc count(int seen) {
  Acc acc;
#pragma omp parallel for reduction(merge : acc)
  for (int k = 0; k < 8; k++) acc.n++;
#pragma omp atomic capture
  { cell = 9 - cell; seen = cell; }
#pragma omp atomic read
  seen = cell;
  return acc;
}
""",
    "templates.cpp": """\
template <class T> void f(T, int k) {
#pragma omp task
  k++;
}
template <> void f<char>(char, int k) {
#pragma omp parallel
  k++;
}
template <> void f<long>(long, int k) {
#pragma omp parallel firstprivate(k)
  k++;
}
struct S {
  int n;
  void set(int k) {
#pragma omp target
    n = k;
  }
};
void use(S s) { f(1, 2); s.set(3); }
""",
}
FORTRAN = {
    "strings.f90": """\
module store
  integer :: counter
end module
function show(width)
  use store, tally => counter
  integer :: width, i, a(4)
  character(len=width) :: label, title
  common /c/ i
  !$omp parallel private(label) firstprivate(show, tally) shared(i)
  label = title
  show = i + tally
  !$omp end parallel
  !$omp parallel workshare
  a = 1
  !$omp end parallel workshare
  !$omp sections
  i = 1
  !$omp section
  !$omp end sections
end function
""",
    "renamed.f90": """\
module extremes
  intrinsic max, min
end module
subroutine largest(r)
  use extremes, min => max, max => min
  !$omp parallel reduction(min : r)
  r = min(r, 1.0)
  !$omp end parallel
end subroutine
""",
}


@pytest.mark.parametrize(("compiler", "files"), [("clang", BOTH), ("gcc", BOTH | FORTRAN)])
def test_they_pass(tmp_path, compiler, files):
    write_files(tmp_path, files)
    ran = run_layers("run", ".", "--up-to", "semantic", "--compiler", compiler, cwd=tmp_path)
    assert ran.status == 0, ran.out
    cases = {case["id"]: case for case in ran.layer("semantic")["cases"]}
    assert {name: case["outcome"] for name, case in cases.items()} == dict.fromkeys(files, "passed")
    assert cases["templates.cpp"]["unchecked"] == cases["linear.c"]["unchecked"] == 0


@pytest.mark.slow
def test_the_variant_of_a_metadirective_takes_no_other_directives_place(tmp_path):
    text = """\
void f(int x, int y) {
#pragma omp metadirective when(device = {kind(nohost)} : nothing) otherwise(target map(to : x))
  x++;
#pragma omp target map(from : y)
  y = 1;
}
"""
    write_files(tmp_path, {"x.c": text})
    ran = run_layers("run", ".", "--up-to", "semantic", "--compiler", "gcc:gcc-15", cwd=tmp_path)
    assert ran.status == 0 and ran.outcomes("ast") == {"x.c": "passed"}, ran.out


@pytest.mark.slow
def test_what_defaultmap_requires_to_be_present_is_mapped(tmp_path):
    text = "void f(int x) {\n#pragma omp target defaultmap(present)\n  x++;\n}\n"
    write_files(tmp_path, {"x.c": text})
    ran = run_layers("run", ".", "--only", "semantic", "--compiler", "gcc:gcc-15", cwd=tmp_path)
    [case] = ran.layer("semantic")["cases"]
    assert (case["outcome"], case["unchecked"]) == ("passed", 0)
