"""Build the revision that a tree holds, and judge the case with it.

`git bisect run` starts this module, with the file of a `Job`.
"""

from __future__ import annotations

import shlex
import sys
from collections.abc import Iterator
from contextlib import chdir, contextmanager
from pathlib import Path
from typing import Literal

import msgspec
from msgspec import Struct
from msgspec.structs import replace

from layers import process
from layers.cases import Case
from layers.compilers import Compiler, open_compiler
from layers.config import Config, load_config
from layers.errors import Unavailable, UsageError
from layers.layer import Context, load_layer
from layers.results import Outcome
from layers.triage.faults import Fault, judge_case, load_cases
from layers.workspace import Workspace, open_workspace

NO_LIMIT = 1e7  # Seconds. A compiler's build may take a day.
# They would lead git from the tree that we name to the user's own.
GIT_ENV = dict.fromkeys(("GIT_DIR", "GIT_WORK_TREE", "GIT_INDEX_FILE"), None)

Result = Literal["good", "bad", "skip"]

_STATUSES: dict[Result, int] = {"good": 0, "bad": 1, "skip": 125}
_ABORT = 255


class Job(Struct, frozen=True, kw_only=True):
    """What each step of a bisection needs. Its paths are absolute."""

    file: str
    case_id: str | None
    flags: tuple[str, ...]
    config: str | None
    root: str  # Case ids are relative to it.
    compiler: str | None
    timeout: float | None
    build: str
    repo: str
    tree: str = ""
    fault: Fault | None = None
    looks: int = 1  # A revision is good once the case has passed so many times.

    @property
    def log(self) -> Path:
        return Path(self.tree).with_name("steps.jsonl")


class TriedRevision(Struct, frozen=True):
    commit: str
    result: Result
    reason: str


def git(folder: str | Path, *arguments: str, shares_stderr: bool = False) -> process.Completed:
    """Run git without the user's hooks, which are meant for their own checkout."""
    argv = ["git", "-c", "core.hooksPath=/dev/null", *arguments]
    env = {**GIT_ENV, "LC_ALL": "C"}
    ran = process.run(
        argv, cwd=Path(folder), env=env, timeout=NO_LIMIT, shares_stderr=shares_stderr
    )
    if ran.ending == "unstartable":
        raise Unavailable(f"git {ran.describe_ending()}", "apt-get install git")
    return ran


def build(job: Job) -> str | None:
    """Build the tree. Return the end of the build's output if it fails."""
    log = Path(job.tree).with_name("build.log")
    script = f"exec >{shlex.quote(str(log))} 2>&1\n{job.build}"
    ran = process.run(["sh", "-c", script], cwd=Path(job.tree), env=GIT_ENV, timeout=NO_LIMIT)
    printed = log.read_text(errors="replace").splitlines() if log.exists() else [ran.err]
    return None if ran.ok else "\n".join([f"the build {ran.describe_ending()}", *printed[-10:]])


@contextmanager
def open_revision(job: Job) -> Iterator[tuple[list[Case], Context]]:
    """The cases and the compiler, with nothing remembered from an earlier look."""
    config = load_config(Path(job.config)) if job.config else Config(Path(job.root))
    cases = load_cases(Path(job.file), config, job.flags, job.case_id)
    with open_workspace(job.timeout or config.timeout) as workspace, chdir(job.tree):
        compiler = _open_in_tree(job, config, workspace)
        compiler.require()
        yield cases, Context(compiler)


def look(job: Job) -> tuple[Result, str]:
    """Judge the case once."""
    assert job.fault
    try:
        with open_revision(job) as (cases, context):
            verdict = judge_case(load_layer(job.fault.layer), cases[0], context)
    except Unavailable as error:
        return "skip", error.message
    if job.fault.find_in(verdict, ignoring_lines=True):
        return "bad", job.fault.finding.code
    if verdict and verdict.findings:
        return "skip", f"it fails in another way, with {verdict.findings[0].code}"
    if not verdict or verdict.outcome is Outcome.UNSUPPORTED:
        return "skip", (verdict and verdict.unsupported) or "the case was not judged"
    return "good", "it passes"


def try_revision(job: Job) -> TriedRevision:
    result: Result = "skip"
    if not (reason := build(job)):
        for _ in range(job.looks):
            result, reason = look(job)
            if result != "good":
                break
    return record_step(job, result, reason or "")


def record_step(job: Job, result: Result, reason: str) -> TriedRevision:
    """Log it and show it. Then undo what the build changed, which would stop the next checkout."""
    commit, _, subject = git(job.tree, "log", "-1", "--format=%H %s").out.strip().partition(" ")
    step = TriedRevision(commit, result, reason)
    with job.log.open("ab") as log:
        log.write(msgspec.json.encode(step) + b"\n")
    print(
        f"{result:<4} {commit[:12]} {subject[:50]!r}: {reason.splitlines()[0]}",
        file=sys.stderr,
        flush=True,
    )
    git(job.tree, "reset", "--hard", "--quiet")
    return step


def _open_in_tree(job: Job, config: Config, workspace: Workspace) -> Compiler:
    """Take a relative command from the tree, at the place that it has in the user's checkout."""
    tree, root = Path(job.tree), config.root.resolve()
    inside = root.relative_to(job.repo) if root.is_relative_to(job.repo) else Path()
    choice = job.compiler or config.compiler
    kind, _, command = choice.partition(":")
    if command and (tree / command.split()[0]).is_file() and "/" not in command.split()[0]:
        choice = f"{kind}:./{command}"
    return open_compiler(choice, replace(config, root=tree / inside), workspace)


def main(job_file: str) -> int:
    try:
        return _STATUSES[
            try_revision(msgspec.json.decode(Path(job_file).read_bytes(), type=Job)).result
        ]
    except (UsageError, OSError) as error:
        print(f"layers: {error}", file=sys.stderr)
    except Exception:  # Python's own status 1 would mark the revision as bad.
        sys.excepthook(*sys.exc_info())
    return _ABORT


if __name__ == "__main__":
    sys.exit(main(sys.argv[1]))
