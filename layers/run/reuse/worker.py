"""What a worker does with a batch: reuse each verdict that still holds, and judge the rest."""

from __future__ import annotations

import time
import zlib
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
from layers.results import Verdict
from layers.run.blame import refuse_machine_faults
from layers.run.cache import Earlier, Fresh
from layers.run.judging import judge
from layers.run.reuse.recorder import Recorder
from layers.run.reuse.steps import Question, Step, retake_step, thaw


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
    """`programs` are the real paths of the compiler's own files."""
    start = time.perf_counter()
    recorder = Recorder(context.compiler, programs)
    pairs = zip(cases, earlier, strict=True)
    olds = {case: old for case, old in pairs if old}
    traces = {case: _decode(old.trace) for case, old in olds.items()}
    replay = _Replay(context.compiler, recorder)
    answers = {
        case: Fresh(olds[case].verdict, olds[case].headers, olds[case].trace, reused=True)
        for case in replay.find_unchanged(traces)
    }
    if rest := [case for case in cases if case not in answers]:
        is_alone = not isinstance(rest[0], DirectiveCase)
        kept = dict(traces[rest[0]].kept) if is_alone and rest[0] in traces else {}
        with recorder.record() as stand_in:
            watching = replace(context, compiler=stand_in, kept=kept if is_alone else None)
            judged = judge(layer, rest, watching)
        steps = list({step.token: step for step in recorder.journal if step}.values())
        watched = [file for step in steps for file in step.watched]
        shared = [step for step in steps if step.action]
        is_whole = None not in recorder.journal
        for case, one in zip(rest, judged, strict=True):
            own = recorder.directives.get(case) if isinstance(case, DirectiveCase) else None
            trace = _Trace(shared, kept, own)
            is_usable = is_whole and _accounts_for(trace, one.verdict)
            is_usable &= not (is_alone and recorder.directives)
            answers[case] = Fresh(
                one.verdict,
                tuple(dict.fromkeys([*one.headers, *watched])),
                _encode(trace) if is_usable else None,
                change=replay.changes.get(case),
            )
    seconds = (time.perf_counter() - start) / len(cases)
    return [replace(answers[case], seconds=seconds) for case in cases]


def _accounts_for(trace: _Trace, verdict: Verdict | None) -> bool:
    """A verdict that saw no output may have reached the compiler in a way that we can't see."""
    if verdict is None or verdict.unsupported or trace.own:
        return True
    return any(step.outputs is not None for step in trace.steps)


class _Replay:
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
            if isinstance(action, Question):  # If the case must be judged, this is asked already.
                self._recorder.ready[repr(action)] = taken
        return taken.step


def _encode(trace: _Trace) -> bytes | None:
    try:
        return zlib.compress(msgspec.msgpack.encode(trace), 1)
    except UnicodeEncodeError:  # A file's name is not UTF-8.
        return None


def _decode(trace: bytes) -> _Trace:
    return msgspec.msgpack.decode(zlib.decompress(trace), type=_Trace)
