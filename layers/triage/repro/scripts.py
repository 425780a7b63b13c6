"""Write `repro.sh`, which exits 1 while a fault is there and 0 once it is mended.

How it tells depends on the fault: a command must succeed, a program must give the right answer, or
layers must pass the case. Without layers, a script knows a faulty output that it has seen before,
and can't tell whether another one is right.
"""

from __future__ import annotations

import os
import re
import shlex
from collections import Counter
from collections.abc import Iterator, Sequence
from pathlib import Path

from layers.cases import Program
from layers.execution.outputs import split_numbers
from layers.execution.showing import Showing
from layers.files import decode_text
from layers.openmp.directives import SENTINEL
from layers.results import INTERNAL_ERROR, CaseResult
from layers.triage.faults import must_be_refused
from layers.triage.repro.retrial import BUILD_FAILURES, Retrial
from layers.triage.repro.shell import Shell
from layers.triage.repro.steps import RecordedStep

SCRIPT = "repro.sh"
REPLAY = "replay.sh"
EVIDENCE = "evidence.log"

_VARIES = "<varies>"
_FORTRAN_RTOL = 1e-6  # Compilers print a default real with different numbers of digits.
_TRIES, _FLAKY_TRIES = 5, 100
_CPU_REPLAYS = 3  # A program that goes wrong may also pass by luck.

_HEAD = """#!/bin/sh
# {title}
# Exits 1 while the fault is there, 0 once it is mended, and 2 if it can't tell.
# Usage: repro.sh [FOLDER]   With a folder, all that the commands write stays there.
here=$(CDPATH= cd -- "$(dirname -- "$0")" && pwd -P)
if [ $# -gt 0 ]; then
  mkdir -p -- "$1" && work=$(CDPATH= cd -- "$1" && pwd -P) || exit 2
else
  work=$(mktemp -d) || exit 2
  trap 'rm -rf "$work"' EXIT
fi
[ ! -d "$here/inputs" ] || cp -R "$here/inputs/." "$work"
ulimit -c 0
ulimit -f 2000000

fail() {{
  [ -z "$2" ] || head -n 40 "$work/$2.stderr" >&2
  case $1 in "the compiler ended with status 12"[67]) echo "can't tell: $1" >&2; exit 2;; esac
  echo "the fault is there: $1" >&2
  exit 1
}}
"""
_EVIDENCE_HEAD = r"""
# Gather what a step wrote, without paths, addresses, and the numbers that follow a file's place.
gather() {
  for file; do
    [ -s "$file" ] || continue
    if grep -qI '' "$file"; then cat "$file"; else cksum <"$file"; fi
  done | awk '
    function cut(name,    at) {
      while ((at = index($0, name))) $0 = substr($0, 1, at - 1) substr($0, at + length(name))
    }
    { cut(ENVIRON["work"]); cut(ENVIRON["here"]) }
    { gsub(/__[0-9]+__/, "__"); gsub(/__omp_offloading_[0-9a-f]+_[0-9a-f]+/, "__omp_offloading") }
    /^![0-9]+ = !\{i32 0, i32 -?[0-9]+, i32 -?[0-9]+, !"/ { $6 = $8 = "" }
    { gsub(/0x[0-9a-f][0-9a-f][0-9a-f][0-9a-f][0-9a-f]+/, "0x"); print }
  ' >>"$work/evidence.log"
}
has_crashed() {
  [ "$1" = 124 ] || [ "$1" -gt 128 ] ||
    grep -qE 'internal compiler error|PLEASE submit a bug|Assertion .* failed' "$work/$2.stderr"
}
export work here
flipped=0
: >"$work/evidence.log"
"""
# A pass proves nothing if facts that were checked then go unchecked now.
_ASK_LAYERS = r"""
# Only layers can judge a changed output.
ask_layers() {{
  sh "$here/{replay}" >"$work/replay.stderr" 2>&1
  [ $? -le 1 ] && ! grep -qF {own_fault} "$work/replay.stderr" || return
  ! grep -q '^{layer}  *failed' "$work/replay.stderr" ||
    fail "the output has changed, but is still wrong" replay
  set -- $(sed -n 's/^{layer}  *passed .*facts: \([0-9]*\) checked, \([0-9]*\) .*/\1 \2/p' \
    "$work/replay.stderr")
  [ $# = 2 ] && {{ [ "$1" -ge {checked} ] || [ "$2" -le {unchecked} ]; }}
}}
if [ -z "$REPRO_ALONE" ] && {asks}; then
  echo "the fault is mended"
  exit 0
fi"""
_CANT_TELL = """echo "can't tell: this output needs a verdict of layers; see {replay}" >&2
exit 2"""


def write_script(retrial: Retrial, result: CaseResult, kept: Path) -> dict[str, bytes]:
    """The script and the files that it reads, by their place in the kept folder."""
    shell, files = Shell(retrial.root, kept), dict[str, bytes]()
    if retrial.showing:
        lines = list(_build_and_run(retrial, retrial.showing, shell, files))
    elif retrial.fails_to_build:
        lines = [*_build(retrial.steps, shell), 'echo "the fault is mended"']
    else:
        lines = [*_compare_evidence(retrial, shell), *_judge_change(retrial, result)]
    finding = retrial.fault.finding
    title = " ".join(f"{finding.code}: {finding.message}".split())[:300]
    files[SCRIPT] = os.fsencode("\n".join([_HEAD.format(title=title), *lines, ""]))
    return files | {f"inputs/{name}": content for name, content in shell.inputs.items()}


def _build(steps: Sequence[RecordedStep], shell: Shell) -> Iterator[str]:
    for number, step in enumerate(steps, 1):
        yield from shell.prepare(step, number)
        must_succeed = step.completed.ok or step is steps[-1]
        check = f' ||\n  fail "the compiler ended with status $?" {number}' if must_succeed else ""
        yield f"{shell.spell(step, number)}{check}\n"


def _build_and_run(
    retrial: Retrial, showing: Showing, shell: Shell, files: dict[str, bytes]
) -> Iterator[str]:
    *building, run = retrial.steps
    number = len(retrial.steps)
    yield from _build(building, shell)
    yield from shell.prepare(run, number)
    status = showing.right[0].status if showing.right else 0
    yield f"for try in $(seq {_FLAKY_TRIES if showing.is_flaky else _TRIES}); do"
    yield f"  {shell.spell(run, number)}"
    yield "  status=$?"
    is_right = f"[ $status = {status} ]" if status >= 0 else "[ $status -gt 128 ]"
    yield f'  {is_right} || fail "the program ended with status $status" {number}'
    for channel, outputs in _list_right_outputs(showing).items():
        lines, options = _describe_right_output(outputs, showing, retrial)
        files[f"expected.{channel}"] = "".join(f"{line}\n" for line in lines).encode()
        files["compare.awk"] = Path(__file__).with_name("compare.awk").read_bytes()
        words = ["awk", *(f"-v {name}={value}" for name, value in options.items())]
        words.append(
            f'-f "$here/compare.awk" "$here/expected.{channel}" "$work/{number}.{channel}"'
        )
        yield f'  {" ".join(words)} >&2 ||\n    fail "the program\'s {channel} is wrong"'
    yield 'done\necho "the fault is mended"'


def _list_right_outputs(showing: Showing) -> dict[str, list[str]]:
    stdouts = [run.out for run in showing.right]
    if not stdouts and showing.expected is not None:
        stdouts = [showing.expected]
    outputs = {"stderr": [run.err for run in showing.right]} if showing.channel == "stderr" else {}
    if stdouts and (showing.channel == "stdout" or len(set(stdouts)) == 1):
        outputs["stdout"] = stdouts
    return outputs


def _describe_right_output(
    outputs: Sequence[str], showing: Showing, retrial: Retrial
) -> tuple[list[str], dict[str, float]]:
    """The lines that a right run prints, and the options with which to compare them."""
    runs = [output.rstrip("\n").splitlines() for output in outputs]
    mode, first = showing.mode, runs[0]
    is_shuffled = len(set(outputs)) > 1 and all(Counter(run) == Counter(first) for run in runs)
    if mode.name == "sorted" or is_shuffled or any(len(run) != len(first) for run in runs):
        common = Counter(first)
        for run in runs:
            common &= Counter(run)
        return list(common.elements()), {"unordered": 1, "others": int(common != Counter(first))}
    options: dict[str, float] = {}
    if mode.name == "numeric":
        options = {"numeric": 1, "rtol": mode.rtol, "atol": mode.atol}
    elif isinstance(retrial.case, Program) and retrial.case.language == "fortran":
        has_reals = any(re.search(r"\d\.\d", line) for line in first)
        options = {"numeric": 1, "rtol": _FORTRAN_RTOL if has_reals else 0, "atol": 0}
    return [_mask(versions) for versions in zip(*runs, strict=True)], options


def _mask(versions: Sequence[str]) -> str:
    """One line of several runs, with a mark for what differs between them."""
    if len(set(versions)) == 1:
        return versions[0]
    shapes, numbers = zip(*map(split_numbers, versions), strict=True)
    if len(set(shapes)) > 1:
        return _VARIES
    marks = [same[0] if len(set(same)) == 1 else _VARIES for same in zip(*numbers, strict=True)]
    return " ".join(f"{text} {mark}" for text, mark in zip(shapes[0], [*marks, ""], strict=True))


def _compare_evidence(retrial: Retrial, shell: Shell) -> Iterator[str]:
    finding = retrial.fault.finding
    yield _EVIDENCE_HEAD
    for number, step in enumerate(retrial.steps, 1):
        yield from shell.prepare(step, number)
        yield shell.spell(step, number)
        yield f'status=$?\necho "status $status" >>"$work/{EVIDENCE}"'
        outputs = [f'"$work/{number}.stdout"', f'"$work/{number}.stderr"']
        yield f"gather {' '.join([*outputs, *map(shell.quote, step.written)])}"
        yield f'! has_crashed $status {number} || fail "the compiler crashed or hung" {number}'
        may_refuse = must_be_refused(retrial.case) or not step.completed.ok
        is_fine = "[ $status -lt 126 ]" if may_refuse else "[ $status = 0 ]"
        yield f'{is_fine} || fail "the compiler ended with status $status" {number}'
        if _must_flip(retrial, step):
            yield f"[ $status {'!=' if step.completed.ok else '='} 0 ] && flipped=$((flipped + 1))"
        yield ""
    if retrial.steps:
        for label, value in (("expected", finding.expected), ("found", finding.found)):
            if value is not None:
                yield f"# {label}: {' '.join(value.split())[:300]}"
        yield f'! cmp -s "$here/{EVIDENCE}" "$work/{EVIDENCE}" ||'
        yield f"  fail {shlex.quote('the compiler writes what it wrote then: ' + finding.message)}"


def _judge_change(retrial: Retrial, result: CaseResult) -> Iterator[str]:
    """End the script for an output that is not the kept one."""
    layer = retrial.fault.layer
    yield _ASK_LAYERS.format(
        replay=REPLAY,
        own_fault=INTERNAL_ERROR,
        layer=layer,
        checked=result.checked,
        unchecked=result.unchecked,
        asks=" && ".join(["ask_layers"] * (_CPU_REPLAYS if layer == "cpu" else 1)),
    )
    yield from _check_wrong_lines(retrial)
    if flips := sum(_must_flip(retrial, step) for step in retrial.steps):
        verb = "accepts" if must_be_refused(retrial.case) else "doesn't accept"
        yield f'[ $flipped != 0 ] || fail "the compiler still {verb} the case"'
        if not must_be_refused(retrial.case):  # A refusal may have the wrong reason.
            yield f'[ $flipped = {flips} ] && echo "the fault is mended" && exit 0'
    yield _CANT_TELL.format(replay=REPLAY)


def _must_flip(retrial: Retrial, step: RecordedStep) -> bool:
    """Whether a mend turns this step's refusal into a success, or its success into a refusal."""
    code = retrial.fault.finding.code
    if must_be_refused(retrial.case):
        return code == "semantic.error-missed" and step.completed.ok
    return code in (*BUILD_FAILURES, "parser.valid-rejected") and not step.completed.ok


def _check_wrong_lines(retrial: Retrial) -> Iterator[str]:
    """Fail if a wrongly reprinted directive is still there, whatever else has changed."""
    finding = retrial.fault.finding
    outputs = (
        data for step in retrial.steps for data in (step.completed.stdout, *step.written.values())
    )
    printed = Counter(line.strip() for data in outputs for line in decode_text(data).split("\n"))
    for line in map(str.strip, (finding.found or "").split("\n")):
        if SENTINEL.match(line) and printed[line] == 1 and line != finding.expected:
            yield f"""! sed 's/^ *//; s/ *$//' "$work/{EVIDENCE}" |"""
            yield f"  grep -qxF -- {shlex.quote(line)} ||"
            yield f"  fail {shlex.quote(f'the compiler still prints {line}')}"
