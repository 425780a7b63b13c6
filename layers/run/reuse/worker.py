"""What a worker does with a batch: reuse each verdict that still holds, and judge the rest."""

from __future__ import annotations

import time
import zlib
from collections import ChainMap
from collections.abc import Collection, Sequence
from contextlib import suppress
from functools import partial

import msgspec
from msgspec import Struct
from msgspec.structs import replace

from layers import process
from layers.cases import Case, DirectiveCase
from layers.compilers import Compiler
from layers.errors import Unavailable
from layers.layer import Context, Layer
from layers.results import Outcome
from layers.run.blame import refuse_machine_faults
from layers.run.cache import Earlier, Fresh
from layers.run.reuse.recorder import Recorder
from layers.run.reuse.steps import AdapterCall, Step, retake_step, thaw
from layers.run.verdicts import judge, judge_directives, screen_directives


class _Trace(Struct, array_like=True):
    steps: list[Step]
    kept: dict[str, bytes]  # See `Context.keep`.
    own: Step | None = None  # A directive's answer.


def judge_plainly(layer: Layer, cases: Sequence[Case], context: Context) -> list[Fresh]:
    start = time.perf_counter()
    judged = judge(layer, cases, context)
    seconds = (time.perf_counter() - start) / len(cases)
    return [Fresh(one.verdict, one.headers, seconds=seconds) for one in judged]


def judge_or_reuse(
    layer: Layer,
    cases: Sequence[Case],
    earlier: Sequence[Earlier | None],
    context: Context,
    programs: Collection[str],
) -> list[Fresh]:
    """Answer for each case of a batch. `programs` are the real paths of the compiler's files."""
    start = time.perf_counter()
    recorder = Recorder(context.compiler, programs)
    olds = {case: old for case, old in zip(cases, earlier, strict=True) if old}
    if directives := [case for case in cases if isinstance(case, DirectiveCase)]:
        answers = _answer_directives(layer, directives, olds, context, recorder)
    else:
        [case] = cases
        answers = [_answer_case(layer, case, olds.get(case), context, recorder)]
    seconds = (time.perf_counter() - start) / len(cases)
    return [replace(answer, seconds=seconds) for answer in answers]


def _answer_case(
    layer: Layer, case: Case, old: Earlier | None, context: Context, recorder: Recorder
) -> Fresh:
    replay = _Replay(context.compiler, recorder)
    earlier = _decode(old.trace) if old else _Trace([], {})
    if old and replay.find_unchanged({case: earlier}):
        return Fresh(old.verdict, old.headers, old.trace, reused=True)
    kept: dict[str, bytes] = {}
    with recorder.record() as stand_in:
        watched = replace(context, compiler=stand_in, kept=ChainMap(kept, earlier.kept))
        [judged] = judge(layer, [case], watched)
    steps, verdict = recorder.list_steps(), judged.verdict
    # A verdict that saw no output may have reached the compiler in a way that we can't see.
    is_explained = not verdict or verdict.unsupported or any(s.outputs is not None for s in steps)
    is_usable = recorder.is_whole and is_explained and not recorder.directives
    return Fresh(
        verdict,
        tuple(dict.fromkeys([*judged.headers, *recorder.list_watched()])),
        _encode(_Trace(steps, kept)) if is_usable else None,
        change=replay.changes.get(case),
    )


def _answer_directives(
    layer: Layer,
    cases: list[DirectiveCase],
    olds: dict[Case, Earlier],
    context: Context,
    recorder: Recorder,
) -> list[Fresh]:
    """Answer for a batch of directives.

    Only passes are reused, and screening is done anew, so a directive's trace stays small.
    """
    compiler = context.compiler
    replay = _Replay(compiler, recorder)
    unsupported = screen_directives(layer, cases, compiler)
    answers: dict[Case, Fresh] = {case: Fresh(verdict) for case, verdict in unsupported.items()}
    traces = {case: _decode(old.trace) for case, old in olds.items() if case not in answers}
    for case in replay.find_unchanged(traces):
        answers[case] = Fresh(olds[case].verdict, olds[case].headers, olds[case].trace, reused=True)
    rest = [case for case in cases if case not in answers]
    with recorder.record() as stand_in:
        verdicts = judge_directives(layer, rest, replace(context, compiler=stand_in), compiler)
    steps, watched, is_whole = recorder.list_steps(), recorder.list_watched(), recorder.is_whole
    for case, verdict in verdicts.items():
        own = recorder.directives.get(case)
        is_usable = is_whole and own and verdict and verdict.outcome is Outcome.PASSED
        trace = _encode(_Trace(steps, {}, own)) if is_usable else None
        answers[case] = Fresh(verdict, watched, trace, change=replay.changes.get(case))
    return [answers[case] for case in cases]


class _Replay:
    """Takes the steps of earlier traces again, up to the first whose outcome differs."""

    def __init__(self, compiler: Compiler, recorder: Recorder):
        self.changes: dict[Case, bytes] = {}  # The old and the new outputs.
        self._compiler, self._recorder = compiler, recorder
        self._steps: dict[bytes, Step | None] = {}

    def find_unchanged(self, traces: dict[Case, _Trace]) -> list[Case]:
        unchanged: list[Case] = []
        # Judging the cases will meet any error again, and report it.
        with process.intercepted(refuse_machine_faults), suppress(Exception):
            held = [
                case
                for case, trace in traces.items()
                if all(self._is_same(case, step, self._retake(step)) for step in trace.steps)
            ]
            asked = [c for c in held if isinstance(c, DirectiveCase) and traces[c].own]
            self._recorder.ask_directives(asked)
            for case in held:
                own = traces[case].own
                if not own or self._is_same(case, own, self._recorder.ready[case].step):
                    unchanged.append(case)
        return unchanged

    def _is_same(self, case: Case, old: Step, new: Step | None) -> bool:
        if new and new.digest == old.digest:
            return True
        if new and old.outputs is not None:
            self.changes[case] = zlib.compress(msgspec.msgpack.encode((old.outputs, new.outputs)))
        return False

    def _retake(self, step: Step) -> Step | None:
        if step.token not in self._steps:
            take = partial(self._take, step)
            is_costly = step.outputs is not None
            workspace = self._compiler.workspace
            self._steps[step.token] = workspace.once((step.token,), take) if is_costly else take()
        return self._steps[step.token]

    def _take(self, step: Step) -> Step | None:
        taken = retake_step(step, self._compiler)
        if isinstance(taken.error, Unavailable):
            return None
        if not step.inputs:
            action = thaw(step.action, self._compiler.workspace.root)
            if isinstance(
                action, AdapterCall
            ):  # If the case must be judged, this is asked already.
                self._recorder.ready[repr(action)] = taken
        return taken.step


def _encode(trace: _Trace) -> bytes | None:
    try:
        return zlib.compress(msgspec.msgpack.encode(trace), 1)
    except UnicodeEncodeError:  # A file's name is not UTF-8.
        return None


def _decode(trace: bytes) -> _Trace:
    return msgspec.msgpack.decode(zlib.decompress(trace), type=_Trace)
