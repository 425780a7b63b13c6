"""Worker processes that survive the death of one of them.

The standard pools don't: `concurrent.futures` fails every waiting task when a worker dies, and
`multiprocessing.Pool` waits for ever. Workers are forked, so they share the function's closure.
"""

from __future__ import annotations

import os
import signal
import sys
from collections import deque
from collections.abc import Callable, Generator, Iterable
from contextlib import suppress
from multiprocessing.connection import Connection, Pipe, wait
from types import FrameType
from typing import Generic, NoReturn, TypeVar

from layers import process

Task = TypeVar("Task")
Answer = TypeVar("Answer")


class WorkerDied(Exception):
    """Stands for the answer of a task that took its worker down."""


class Workers(Generic[Task, Answer]):
    def __init__(self, function: Callable[[Task], Answer]):
        self._function = function
        self._pids: dict[Connection, int] = {}
        self._busy: dict[Connection, Task] = {}

    @property
    def running(self) -> list[Task]:
        return list(self._busy.values())

    def map(
        self, tasks: Iterable[Task], jobs: int
    ) -> Generator[tuple[Task, Answer | Exception], None, None]:
        """Yield answers as they come. An exception that the function raises is an answer."""
        waiting = deque(tasks)

        def hand_out() -> None:
            while waiting and len(self._busy) < jobs:
                self.submit(waiting.popleft())

        try:
            hand_out()
            while self._busy:
                answers = self.collect()
                hand_out()
                yield from answers
        finally:
            self.cancel()

    def submit(self, task: Task) -> None:
        """Give a task to an idle worker, or to a new one."""
        connection = next((c for c in self._pids if c not in self._busy), None) or self._start()
        self._busy[connection] = task
        with suppress(OSError):  # Reading its answer will tell that it is dead.
            connection.send(task)

    def collect(self, timeout: float | None = None) -> list[tuple[Task, Answer | Exception]]:
        """Wait until some tasks end, or the time is up."""
        answers: list[tuple[Task, Answer | Exception]] = []
        for connection in wait(self._busy, timeout):
            assert isinstance(connection, Connection)
            try:
                answer = connection.recv()
            except (EOFError, OSError):
                answer = WorkerDied(self._reap(connection))
            answers.append((self._busy.pop(connection), answer))
        return answers

    def cancel(self) -> None:
        """End the tasks that are running."""
        busy, self._busy = self._busy, {}
        self._stop([connection for connection in busy if connection in self._pids])

    def close(self) -> None:
        self._busy = {}
        self._stop(list(self._pids))

    def _start(self) -> Connection:
        ours, theirs = Pipe()
        if pid := os.fork():
            theirs.close()
            self._pids[ours] = pid
            return ours
        try:
            for connection in (ours, *self._pids):
                connection.close()
            self._serve(theirs)
        finally:
            os._exit(0)

    def _serve(self, connection: Connection) -> None:
        # A signal to the parent's group misses us, so we live to end the program that we run.
        os.setpgid(0, 0)
        signal.signal(signal.SIGTERM, _exit_once)
        sys.unraisablehook = _finish_exit
        process.become_supervisor()
        while True:
            task = connection.recv()
            answer: Answer | Exception
            try:
                answer = self._function(task)
            except Exception as error:
                answer = error
            connection.send(answer)

    def _stop(self, connections: list[Connection]) -> None:
        for connection in connections:
            os.kill(self._pids[connection], signal.SIGTERM)
        for connection in connections:
            with suppress(OSError, EOFError):
                while connection.poll(5):  # End of file means that it has tidied up.
                    connection.recv_bytes()
            os.kill(self._pids[connection], signal.SIGKILL)
            self._reap(connection)

    def _reap(self, connection: Connection) -> str:
        connection.close()
        status = os.waitstatus_to_exitcode(os.waitpid(self._pids.pop(connection), 0)[1])
        return f"died of signal {-status}" if status < 0 else f"exited with status {status}"


def _exit_once(_signal: int, _frame: FrameType | None) -> NoReturn:
    signal.signal(signal.SIGTERM, signal.SIG_IGN)
    process.end_children()  # A program that is just starting has no cleanup around it yet.
    raise SystemExit


def _finish_exit(unraisable: sys.UnraisableHookArgs) -> None:
    """Exit all the same if the signal came inside a finaliser, which swallows exceptions."""
    if isinstance(unraisable.exc_value, SystemExit):
        os._exit(0)
    sys.__unraisablehook__(unraisable)
