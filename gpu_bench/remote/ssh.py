"""Run a bundle on a lone node. The system's `ssh` brings the user's keys and jump hosts."""

from __future__ import annotations

import hashlib
import os
import shlex
from collections.abc import Callable, Mapping
from contextlib import suppress
from pathlib import Path

from gpu_bench.runner import RunnerError
from gpu_bench.runner.record import move_aside
from gpu_bench.runner.session import read_record
from layers import process
from layers.errors import Unavailable, UsageError
from layers.files import write_atomically

_COPY_SECONDS = 3600
_RUN_SECONDS = 7 * 24 * 3600
_MAX_CAMPAIGN_BYTES = 1 << 30
_SSH_FAILED = 255


class _Node:
    def __init__(self, host: str, out: Path):
        if not host or host.startswith("-"):
            raise UsageError("write the node as ssh:HOST or ssh:USER@HOST")
        self._host = host
        self._ssh = [*shlex.split(os.environ.get("LAYERS_SSH", "ssh")), "-o", "BatchMode=yes"]
        # One folder for each campaign, so a lost connection leaves rows that the next call finds.
        name = hashlib.sha256(f"{os.uname().nodename}:{out.resolve()}".encode()).hexdigest()[:16]
        self.folder = f'"${{XDG_CACHE_HOME:-$HOME/.cache}}"/layers/campaigns/{name}'

    def run(self, script: str, stdin: bytes = b"", *, measuring: bool = False) -> process.Completed:
        # With a terminal, sshd ends the runner when the connection drops.
        options = ["-tt", "-o", "ServerAliveInterval=30"] if measuring else ["-T"]
        # The login shell may be csh, so the script goes to sh as one word.
        command = shlex.join(
            ["sh", "-c", f"mkdir -p {self.folder} && cd {self.folder} && {script}"]
        )
        return process.run(
            [*self._ssh, *options, self._host, command],
            cwd=Path.cwd(),
            stdin=stdin,
            timeout=_RUN_SECONDS if measuring else _COPY_SECONDS,
            output_limit=_MAX_CAMPAIGN_BYTES,
        )

    def require(self, script: str, stdin: bytes = b"") -> bytes:
        ran = self.run(script, stdin)
        if not ran.ok:
            cause = ran.err.strip() or ran.describe_ending()
            remedy = f"make `ssh {self._host} true` work without a password"
            raise Unavailable(f"ssh to {self._host} failed: {cause}", remedy)
        return ran.stdout


def measure_through_ssh(bundle: Path, out: Path, host: str, inform: Callable[[str], None]) -> None:
    node = _Node(host, out)
    earlier = _read_rows(out)
    node.require("cat > part && mv part bundle", bundle.read_bytes())
    if earlier:
        script = "cat > part && { test -s campaign.json || mv part campaign.json; }"
        node.require(script, out.read_bytes())
    inform(f"measuring on {host}")
    try:
        ran = node.run("exec python3 bundle --out campaign.json", measuring=True)
    except BaseException:
        with suppress(Unavailable):
            _fetch(node, out, earlier, inform)
        raise
    _fetch(node, out, earlier, inform)
    if not ran.ok:
        lost = ran.status == _SSH_FAILED
        cause = "the connection was lost" if lost else ran.out.strip() or ran.describe_ending()
        raise Unavailable(f"on {host}: {cause}", "mend that, and the same command resumes")
    for line in ran.out.splitlines():
        inform(line)
    node.run(f"cd && rm -r {node.folder}")


def _fetch(
    node: _Node, out: Path, earlier: Mapping[str, object], inform: Callable[[str], None]
) -> None:
    # A login script may print a greeting first.
    printed = node.require("echo; test ! -s campaign.json || cat campaign.json")
    if not (campaign := printed.rpartition(b"\n")[2]):
        return
    with process.scratch_folder() as folder:
        (folder / out.name).write_bytes(campaign)
        fetched = _read_rows(folder / out.name)
    if any(fetched.get(name) != row for name, row in earlier.items()):
        inform(f"the campaign that was in {out} is now in {move_aside(out)}")
    write_atomically(out, campaign)


def _read_rows(path: Path) -> Mapping[str, object]:
    try:
        return read_record(path)["rows"] if path.exists() and path.stat().st_size else {}
    except RunnerError as error:
        raise UsageError(str(error)) from None
