"""Faults that leave a program's output right, and that only the stronger observations can see."""

import pytest

from support import run_layers, write_files, write_script

# A line `// SOURCE: …` or `// OUTPUT: …` of a case is the sed script that makes its fault.
REFC = r"""source=${@: -1}
mkdir edited
sed -E "$(sed -n 's|^// SOURCE: ||p' "$source")" "$source" > "edited/${source##*/}"
refc "${@:1:$#-1}" "edited/${source##*/}" || exit
for file in rose_* rex_lib_*; do
  [ ! -f "$file" ] || sed -i -E "$(sed -n 's|^// OUTPUT: ||p' "$source")" "$file"
done
"""
GCC = r"""for word; do
  case $word in *.c) sed -E "$(sed -n 's|^// SOURCE: ||p' "$word")" "$word" > e.c; word=e.c;; esac
  words+=("$word")
done
exec gcc "${words[@]}"
"""
LOOP = "for (int i = 0; i < 24; i++)"
FILL = f"{LOOP} a[i] = i;"
COPY = f"{LOOP} b[i] = a[i] + 1;"


def program(fault, *lines):
    body = "\n".join(line.replace("@", "#pragma omp ") for line in lines)
    setup = "int a[24] = {0}, b[24] = {0}, n = 24, sum = 0;"
    return f"// {fault}\nint main(void) {{\n{setup}\n{body}\nreturn 0;\n}}\n"


TARGET = "@target teams distribute parallel for num_teams(2) num_threads(4)"
ON_THE_HOST = {
    "plain_update": (
        "cpu.race",
        "SOURCE: /omp atomic/d",
        "@parallel",
        "{",
        "@atomic",
        "sum++;",
        "}",
    ),
    "shared_in_tasks": (
        "cpu.race",
        "SOURCE: s/ depend.*//",
        "@parallel",
        "@single",
        LOOP,
        "{",
        "@task depend(inout: sum)",
        "sum++;",
        "}",
    ),
    "inverted_if": ("cpu.wrong-team", "SOURCE: s/n > 5/n < 5/", "@parallel for if(n > 5)", FILL),
    "lost_threads": (
        "cpu.wrong-team",
        r"SOURCE: s/ num_threads\(3\)//",
        "@parallel for num_threads(3)",
        FILL,
    ),
    "static_for_dynamic": (
        "cpu.wrong-schedule",
        "SOURCE: s/dynamic/static/",
        "@parallel for schedule(dynamic, 2)",
        FILL,
    ),
    "lost_binding": (
        "cpu.wrong-binding",
        r"SOURCE: s/ proc_bind\(spread\)//",
        "@parallel for proc_bind(spread)",
        FILL,
    ),
    "race_of_its_own": (None, "no fault", "@parallel", "sum++;"),
}
ONLY_LOWERED = {
    "shared_sum_in_one_chunk_each": (
        "cpu.race",
        r"SOURCE: s/ reduction\(\+: sum\)//",
        "@parallel for schedule(dynamic) reduction(+: sum)",
        f"{LOOP} sum += i;",
    ),
    "lost_chunk": (
        "cpu.wrong-schedule",
        "SOURCE: s/static, 2/static/",
        "@parallel",
        "{",
        "@for",
        FILL,
        "@for schedule(static, 2)",
        COPY,
        "}",
    ),
    "free_schedule": (
        None,
        "SOURCE: s/omp for$/omp for schedule(guided)/",
        "@parallel",
        "{",
        "@for",
        FILL,
        "@for schedule(dynamic, 2)",
        COPY,
        "}",
    ),
    "lost_device": (
        "cpu.wrong-device",
        r"SOURCE: s/ device\(1\)//",
        f"{TARGET} device(1) map(from: a)",
        FILL,
    ),
    "lost_copy_back": (
        "cpu.copy-missing",
        "SOURCE: s/tofrom/to/",
        f"{TARGET} map(tofrom: a)",
        FILL,
    ),
    "invented_copy_back": (
        "cpu.copy-invented",
        "SOURCE: s/to: a/tofrom: a/",
        f"{TARGET} map(to: a)",
        FILL,
    ),
    "needless_copy_to": (None, "SOURCE: s/from: a/tofrom: a/", f"{TARGET} map(from: a)", FILL),
    "used_only_as_a_private_copy": (
        None,
        "no fault",
        "@target map(from: b)",
        "@parallel private(a) num_threads(1)",
        f"{LOOP} b[i] = a[i] = i;",
    ),
    "kernel_that_a_default_decides": (
        None,
        "no fault",
        "extern int omp_get_num_teams(void);",
        "@target teams distribute map(from: n)",
        "for (int i = 0; i < 1024; i++) if (!i) n = omp_get_num_teams();",
        "if (n > 1)",
        f"{TARGET} map(from: a)",
        FILL,
    ),
    "reads_past_the_section": (
        "cpu.stray-access",
        r"SOURCE: s/a\[i\] \+ 1/a[i] + 0 * a[i + 1] + 1/",
        f"{TARGET} map(to: a) map(from: b)",
        COPY,
    ),
    "strays_by_itself": (
        None,
        "no fault",
        f"{TARGET} map(to: a[0:23]) map(from: b)",
        COPY,
    ),
    "read_only_load": (
        "cpu.stale-load",
        r"OUTPUT: s/= ([^=;]*\[i\]) \+ 7/= __ldg(\&\1) + 7/",
        f"{TARGET} map(tofrom: a)",
        f"{LOOP} a[i] = a[i] + 7;",
    ),
}
CASES = {"refc": ON_THE_HOST | ONLY_LOWERED, "gcc": ON_THE_HOST}


@pytest.fixture(scope="module")
def results(tmp_path_factory):
    found = {}
    for name, kind, script in (("refc", "rex", REFC), ("gcc", "gcc", GCC)):
        folder = tmp_path_factory.mktemp(name)
        write_files(
            folder, {f"{case}.c": program(*rest) for case, (_, *rest) in CASES[name].items()}
        )
        compiler = f"{kind}:{write_script(folder / 'faulty', script)}"
        ran = run_layers("run", ".", "--only", "cpu", "--compiler", compiler, cwd=folder)
        found[name] = {case["id"].removesuffix(".c"): case for case in ran.layer("cpu")["cases"]}
    return found


def test_each_fault_is_seen_and_each_free_choice_is_allowed(results):
    for name, cases in CASES.items():
        codes = {case: [f["code"] for f in one["findings"]] for case, one in results[name].items()}
        assert codes == {case: [code] if code else [] for case, (code, *_) in cases.items()}

    # What the source itself does wrong is nobody's fault, and is counted.
    for case in ("race_of_its_own", "strays_by_itself"):
        assert results["refc"][case]["unchecked"] == 1
        assert any(note.endswith(" too") for note in results["refc"][case]["notes"])

    [finding] = results["refc"]["lost_chunk"]["findings"]
    assert (finding["line"], finding["clause"]) == (8, "schedule")
