"""The one way to run another program.

A program gets no shell, a time limit, a cap on its output and a process group of its own, which is
ended however the call returns.
"""

from __future__ import annotations

import os
import re
import resource
import selectors
import shlex
import signal
import subprocess
import tempfile
import time
from collections.abc import Callable, Collection, Iterator, Mapping, Sequence
from contextlib import ExitStack, contextmanager, suppress
from functools import partial
from pathlib import Path
from types import FrameType
from typing import Literal

from msgspec import Struct

from layers.errors import TimedOut
from layers.files import decode_text

OUTPUT_LIMIT = 64 << 20
FILE_LIMIT = 4 << 30
TEST_PROGRAM_MEMORY = 4 << 30

_PR_SET_PDEATHSIG = 1
_PR_SET_CHILD_SUBREAPER = 36
_SCRATCH_PREFIX = "layers-"
_IN_SCRATCH = re.compile(rf"/[^\s:=,]*?(?<=/){_SCRATCH_PREFIX}\w{{8}}(?:/.*|$|(?=:))")
_TELLING = re.compile(r"(?i)assert|internal compiler error|0x[0-9a-f]{6,} +\w")

Ending = Literal["exit", "signal", "timeout", "flood", "unstartable"]


class Completed(Struct, frozen=True):
    argv: tuple[str, ...]
    ending: Ending
    status: int  # The exit status, or minus the signal's number.
    stdout: bytes
    stderr: bytes
    seconds: float
    left_processes: bool = False  # It exited while others that it had started were running.
    command: str | None = None  # For a shell. None if it needs files that were made for this run.

    @property
    def ok(self) -> bool:
        return self.ending == "exit" and self.status == 0

    @property
    def out(self) -> str:
        return decode_text(self.stdout)

    @property
    def err(self) -> str:
        return decode_text(self.stderr)

    def describe_ending(self) -> str:
        match self.ending:
            case "exit":
                return f"exited with status {self.status}"
            case "signal":
                return f"was killed by signal {-self.status} ({signal.strsignal(-self.status)})"
            case "timeout":
                return f"was still running after {self.seconds:.1f} s"
            case "flood":
                return "printed more than the output limit"
            case "unstartable":
                return f"could not be started: {self.err}"

    def transcript(self, lines: int = 20) -> str:
        """The command, if it can be pasted, and the start of its complaints."""
        printed = decode_text((self.stderr or self.stdout)[:20_000]).splitlines()
        head = f"$ {self.command}"
        if not self.command:
            head = f"({Path(self.argv[0]).name} was given files that were made for this run)"
        # A crash names its cause below its greetings, and those lines must not be cut off.
        late = [line for line in printed[lines:] if _TELLING.search(line)][: lines // 2]
        return "\n".join([head, *(line[:300] for line in (*printed[:lines], *late))])


class Call(Struct, frozen=True):
    """The arguments of `run`."""

    argv: tuple[str, ...]
    timeout: float
    cwd: Path | None
    env: dict[str, str | None]
    stdin: bytes
    output_limit: int
    memory_limit: int | None
    shares_stderr: bool = False


Handler = Callable[[Call, Callable[[], Completed]], Completed]

_handlers: list[Handler] = []
_supervising = False


def run(
    argv: Sequence[str | Path],
    *,
    timeout: float,
    cwd: Path | None = None,
    env: Mapping[str, str | None] | None = None,
    stdin: bytes = b"",
    output_limit: int = OUTPUT_LIMIT,
    memory_limit: int | None = None,
    shares_stderr: bool = False,
) -> Completed:
    """Run `argv` in `cwd`, or in a scratch folder. `env` adds to ours; None removes a variable.

    With `shares_stderr`, the program writes to our stderr as it goes.
    """
    words = tuple(map(str, argv))
    call = Call(
        words, timeout, cwd, dict(env or {}), stdin, output_limit, memory_limit, shares_stderr
    )
    proceed: Callable[[], Completed] = partial(_run, call)
    for handler in _handlers:
        proceed = partial(handler, call, proceed)
    return proceed()


@contextmanager
def intercepted(handler: Handler) -> Iterator[None]:
    """Show `handler` each call of `run`. Its second argument makes the call."""
    _handlers.append(handler)
    try:
        yield
    finally:
        _handlers.remove(handler)


def _run(call: Call) -> Completed:
    words = call.argv
    variables = {k: v for k, v in {**os.environ, **call.env}.items() if v is not None}
    with ExitStack() as stack:
        source = stack.enter_context(tempfile.TemporaryFile()) if call.stdin else None
        if source:
            source.write(call.stdin)
            source.seek(0)
        folder = call.cwd or stack.enter_context(scratch_folder())
        command = _spell_command(call, folder)
        earlier_children = _list_children()
        start = time.perf_counter()
        try:
            child = subprocess.Popen(
                words,
                cwd=folder,
                env=variables,
                stdin=source or subprocess.DEVNULL,
                stdout=subprocess.PIPE,
                stderr=None if call.shares_stderr else subprocess.PIPE,
                start_new_session=True,
            )
        except OSError as error:
            return Completed(
                words, "unstartable", 127, b"", str(error).encode(), 0.0, command=command
            )
        with child:
            try:
                _set_limits(child.pid, call.memory_limit)
                cut_short, stdout, stderr = _collect(child, start + call.timeout, call.output_limit)
                seconds = time.perf_counter() - start
            finally:
                left_processes = _end_family(child, earlier_children)
    ending = cut_short or ("signal" if child.returncode < 0 else "exit")
    return Completed(
        words, ending, child.returncode, stdout, stderr, seconds, left_processes, command
    )


def _spell_command(call: Call, folder: Path) -> str | None:
    """A line that works when it is pasted, unless the program reads from a scratch folder."""
    is_scratch = _IN_SCRATCH.search(str(folder))
    names = set(os.listdir(folder)) if is_scratch and folder.is_dir() else set()  # noqa: PTH208
    words = []
    for word in call.argv:
        made = _IN_SCRATCH.search(word)
        if word.removeprefix("./") in names or (made and os.path.lexists(made[0])):
            return None
        words.append(word.replace(made[0], Path(made[0]).name) if made else word)
    variables = []
    for name, value in call.env.items():
        if value is not None and name != "TMPDIR" and value != os.environ.get(name):
            own = value.removesuffix(f":{os.environ.get(name)}")
            variables.append(f"{name}={shlex.quote(own)}" + (f':"${name}"' if own != value else ""))
    if call.stdin or any(map(_IN_SCRATCH.search, variables)):
        return None
    place = '"$(mktemp -d)"' if is_scratch else shlex.quote(str(folder))
    return f"(cd {place} && {' '.join([*variables, shlex.join(words)])})"


@contextmanager
def scratch_folder(parent: Path | None = None) -> Iterator[Path]:
    made = tempfile.TemporaryDirectory(
        prefix=_SCRATCH_PREFIX, dir=parent, ignore_cleanup_errors=True
    )
    with made as folder:
        yield Path(folder)


@contextmanager
def time_limit(seconds: float) -> Iterator[None]:
    """Bound a compiler that runs inside this process."""

    def expire(_signal: int, _frame: FrameType | None) -> None:
        raise TimedOut(f"the compiler was still running after {seconds:g} s")

    previous = signal.signal(signal.SIGALRM, expire)
    signal.setitimer(signal.ITIMER_REAL, seconds)
    try:
        yield
    finally:
        signal.setitimer(signal.ITIMER_REAL, 0)
        signal.signal(signal.SIGALRM, previous)


def count_cores() -> int:
    return len(os.sched_getaffinity(0))


def become_supervisor() -> None:
    """Inherit programs that leave their process group, and stop when our parent dies.

    Only for a process that starts its children through `run`, one at a time.
    """
    import ctypes

    ctypes.CDLL(None).prctl(_PR_SET_PDEATHSIG, signal.SIGTERM, 0, 0, 0)
    adopt_orphans()


def adopt_orphans() -> None:
    """Inherit the programs that our children leave behind, so that `run` can end them."""
    import ctypes

    global _supervising
    _supervising = ctypes.CDLL(None).prctl(_PR_SET_CHILD_SUBREAPER, 1, 0, 0, 0) == 0


def end_children(spared: Collection[int] = ()) -> None:
    """Kill a supervisor's children, and those that it inherits as they die."""
    while strays := _list_children().difference(spared):
        for pid in strays:
            os.kill(pid, signal.SIGKILL)
        for pid in strays:
            os.waitpid(pid, 0)


def _set_limits(pid: int, memory_limit: int | None) -> None:
    limits = {resource.RLIMIT_CORE: 0, resource.RLIMIT_FSIZE: FILE_LIMIT}
    if memory_limit:
        limits[resource.RLIMIT_DATA] = memory_limit
    for kind, limit in limits.items():
        with suppress(OSError, ValueError):  # It has ended already, or has a lower limit.
            # The cpu layer lifts the limit on memory for the stacks of a very large team.
            hard = resource.getrlimit(kind)[1] if kind == resource.RLIMIT_DATA else limit
            resource.prlimit(pid, kind, (limit, hard))
    if memory_limit:  # On a busy machine, a compiler's driver may have started its child already.
        with suppress(OSError):
            for child in Path(f"/proc/{pid}/task/{pid}/children").read_text().split():
                _set_limits(int(child), memory_limit)


def _collect(
    child: subprocess.Popen[bytes], deadline: float, limit: int
) -> tuple[Ending | None, bytes, bytes]:
    """Read until the child exits. Its pipes may stay open longer, in the processes it started."""
    assert child.stdout
    stdout, stderr = bytearray(), bytearray()
    cut_short: Ending | None = None
    with selectors.DefaultSelector() as selector:
        selector.register(child.stdout, selectors.EVENT_READ, stdout)
        if child.stderr:
            selector.register(child.stderr, selectors.EVENT_READ, stderr)
        pause = 0.00005
        while not cut_short:
            exited = child.poll() is not None
            if selector.get_map():
                ready = selector.select(0 if exited else 0.05)
            else:
                ready = []
                time.sleep(0 if exited else pause)
                pause = min(pause * 1.5, 0.005)
            for key, _ in ready:
                if chunk := os.read(key.fd, 1 << 16):
                    key.data.extend(chunk)
                else:
                    selector.unregister(key.fileobj)
            if len(stdout) + len(stderr) > limit:
                cut_short = "flood"
            elif exited and not ready:
                break
            elif time.perf_counter() > deadline:
                cut_short = "timeout"
    return cut_short, bytes(stdout[:limit]), bytes(stderr[:limit])


def _end_family(child: subprocess.Popen[bytes], earlier_children: set[int]) -> bool:
    """Kill the child and all that it started. Say whether any of those had outlived it."""
    exited = child.poll() is not None
    strays = _list_children() - earlier_children if exited else set()
    outlived = any(os.waitpid(pid, os.WNOHANG)[0] == 0 for pid in strays)
    with suppress(ProcessLookupError, PermissionError):
        os.killpg(child.pid, signal.SIGKILL)
        outlived = outlived or (exited and not _supervising)
    child.wait()
    end_children(earlier_children)
    return outlived


def _list_children() -> set[int]:
    if not _supervising:
        return set()
    pid = os.getpid()
    try:
        return set(map(int, Path(f"/proc/{pid}/task/{pid}/children").read_bytes().split()))
    except OSError:
        return set()
