"""Check both ends of a range of commits, and bisect it in a worktree of our own."""

from __future__ import annotations

import math
import re
import sys
import time
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from pathlib import Path

import msgspec
from msgspec import Struct
from msgspec.structs import replace

from layers import process
from layers.errors import UsageError
from layers.results import SCHEMA
from layers.triage.bisection import revisions
from layers.triage.bisection.revisions import Job, TriedRevision, git
from layers.triage.faults import find_first_fault

_FEWEST_SAMPLES, _MOST_SAMPLES = 3, 10
_SAMPLING_SECONDS = 15.0
_MISS_CHANCE = 0.001  # That one bad revision is taken for good.
_MOST_LOOKS = 100


class Bisection(Struct, frozen=True, kw_only=True):
    schema: int = SCHEMA
    kind: str = "bisect"
    first_bad: str | None  # None if skipped revisions hide it.
    candidates: list[str]  # It is one of these.
    layer: str
    code: str
    looks: int
    steps: list[TriedRevision]


def find_top(folder: Path) -> Path:
    ran = git(folder, "rev-parse", "--show-toplevel") if folder.is_dir() else None
    if not (ran and ran.ok):
        raise UsageError("this is no git checkout", folder)
    return Path(ran.out.rstrip("\n")).resolve()


def describe_commit(repo: str, commit: str) -> str:
    return git(repo, "log", "-1", "--format=%H %s", commit).out.strip()


def bisect(
    job: Job, good: str, bad: str, *, layers: Sequence[str], code: str | None, looks: int | None
) -> Bisection:
    good_commit, bad_commit = (_resolve(job.repo, name) for name in (good, bad))
    if git(job.repo, "merge-base", "--is-ancestor", bad_commit, good_commit).ok:
        raise UsageError(f"--good {good} must be older than --bad {bad}")
    process.adopt_orphans()  # An interruption must also end the build that a step has started.
    with _open_worktree(job, bad_commit) as job:
        job = _study_bad(job, bad, layers, code)
        job = replace(job, looks=looks or job.looks)
        _require(git(job.tree, "checkout", "--quiet", "--force", "--detach", good_commit))
        if (start := revisions.try_revision(job)).result == "bad":
            hint = "if the compiler is built in the tree, give its command as a relative path"
            raise UsageError(f"the case fails at --good {good} too; {hint}")
        if start.reason.startswith("the build"):
            raise UsageError(f"at --good {good}, {start.reason}")
        candidates = _run_git_bisect(job, good_commit, bad_commit)
        steps = [
            msgspec.json.decode(line, type=TriedRevision)
            for line in job.log.read_bytes().splitlines()
        ]
    assert job.fault
    return Bisection(
        first_bad=candidates[0] if len(candidates) == 1 else None,
        candidates=candidates,
        layer=job.fault.layer,
        code=job.fault.finding.code,
        looks=job.looks,
        steps=steps,
    )


def _resolve(repo: str, name: str) -> str:
    ran = git(repo, "rev-parse", "--verify", "--quiet", "--end-of-options", f"{name}^{{commit}}")
    if not ran.ok:
        raise UsageError(f"'{name}' names no commit", repo)
    return ran.out.strip()


@contextmanager
def _open_worktree(job: Job, commit: str) -> Iterator[Job]:
    with process.scratch_folder() as folder:
        tree = str(folder.resolve() / "tree")
        try:
            _require(git(job.repo, "worktree", "add", "--quiet", "--detach", tree, commit))
            yield replace(job, tree=tree)
        finally:
            git(job.repo, "worktree", "remove", "--force", "--force", tree)


def _study_bad(job: Job, name: str, layers: Sequence[str], code: str | None) -> Job:
    """Find the fault, and learn from how often it shows how many passes make a revision good."""
    if problem := revisions.build(job):
        raise UsageError(f"at --bad {name}, {problem}")
    started = time.monotonic()
    hits = samples = 0
    while samples < _MOST_SAMPLES:
        if job.fault:
            hits += revisions.look(job)[0] == "bad"
        else:
            with revisions.open_revision(job) as (cases, context):
                if found := find_first_fault(cases, context, layers, code):
                    job, hits = replace(job, case_id=found[0].id, fault=found[1]), 1
        samples += 1
        is_settled = hits in (0, samples) and samples >= _FEWEST_SAMPLES
        if is_settled and time.monotonic() - started > _SAMPLING_SECONDS:
            break
    if not job.fault:
        raise UsageError(f"the case has no {code or 'failure'} at --bad {name}, in {samples} tries")
    reason = f"{job.fault.describe()}, in {hits} of {samples} tries"
    revisions.record_step(job, "bad", reason)
    # A few samples may flatter a flaky case, so its rate is taken to be lower than it seems.
    rate = hits / (samples + 1) / (1 if hits == samples else 2)
    return replace(job, looks=min(math.ceil(math.log(_MISS_CHANCE, 1 - rate)), _MOST_LOOKS))


def _run_git_bisect(job: Job, good: str, bad: str) -> list[str]:
    job_file = Path(job.tree).with_name("job.json")
    job_file.write_bytes(msgspec.json.encode(job))
    _require(git(job.tree, "bisect", "start", bad, good, "--"))
    if not (found := _read_candidates(job)):
        # -P keeps the tree's own files from standing in for our modules.
        step = (sys.executable, "-P", "-m", revisions.__name__, str(job_file))
        ran = git(job.tree, "bisect", "run", *step, shares_stderr=True)
        if not (found := _read_candidates(job)):
            raise UsageError(f"git bisect stopped early:\n{ran.out[-1000:].strip()}")
    return found


def _read_candidates(job: Job) -> list[str]:
    log = git(job.tree, "bisect", "log").out
    return list(
        dict.fromkeys(re.findall(r"(?m)^# (?:possible )?first '?bad'? commit: \[(\w+)\]", log))
    )


def _require(ran: process.Completed) -> None:
    if not ran.ok:
        raise UsageError(f"git failed: {(ran.err or ran.out).strip()}")
