"""A real sshd and a real one-node Slurm. `make test-remote` gives them a loopback of their own."""

import os
import shlex
import socket
import subprocess
import tempfile
import time
from contextlib import ExitStack, contextmanager
from pathlib import Path

import pytest


def find_free_port():
    with socket.create_server(("127.0.0.1", 0)) as server:
        return server.getsockname()[1]


@contextmanager
def daemon(argv, ready, log, env=None):
    """Run a server until the block ends, once the command `ready` succeeds."""
    env = {**os.environ, **(env or {})}
    with log.open("w") as out, subprocess.Popen(argv, stdout=out, stderr=out, env=env) as server:
        try:
            deadline = time.monotonic() + 90
            while subprocess.run(ready, env=env, capture_output=True).returncode:
                assert server.poll() is None and time.monotonic() < deadline, log.read_text()
                time.sleep(0.2)
            yield
        finally:
            server.terminate()


@pytest.fixture(scope="session")
def sshd(tmp_path_factory):
    """The environment in which `ssh:node` reaches it."""
    folder, port = tmp_path_factory.mktemp("sshd"), find_free_port()
    for key in ("host", "user"):
        subprocess.run(["ssh-keygen", "-qN", "", "-t", "ed25519", "-f", folder / key], check=True)
    (folder / "server.conf").write_text(
        f"ListenAddress 127.0.0.1:{port}\nHostKey {folder}/host\nPidFile none\nStrictModes no\n"
        f"AuthorizedKeysFile {folder}/user.pub\nPasswordAuthentication no\n"
        f'SetEnv "XDG_CACHE_HOME={folder}/the cache"\n'
    )
    (folder / "known").write_text(f"[127.0.0.1]:{port} {(folder / 'host.pub').read_text()}")
    (folder / "client.conf").write_text(
        f"Host *\nHostName 127.0.0.1\nPort {port}\nIdentityFile {folder}/user\n"
        f"IdentitiesOnly yes\nUserKnownHostsFile {folder}/known\n"
    )
    Path("/run/sshd").mkdir(exist_ok=True)
    ssh = ["ssh", "-F", str(folder / "client.conf")]
    server = ["/usr/sbin/sshd", "-De", "-f", folder / "server.conf"]
    with daemon(server, [*ssh, "-o", "BatchMode=yes", "node", "true"], folder / "log"):
        yield {"LAYERS_SSH": shlex.join(ssh)}


@pytest.fixture(scope="session")
def slurm():
    """The environment in which Slurm's commands reach it. Finished jobs are listed in `jobs`."""
    with ExitStack() as stack:
        folder = Path(stack.enter_context(tempfile.TemporaryDirectory()))
        folder.chmod(0o755)  # munged insists that anyone can reach its socket.
        (folder / "key").write_bytes(os.urandom(128))
        (folder / "key").chmod(0o600)
        node = socket.gethostname()
        (folder / "slurm.conf").write_text(
            f"ClusterName=test\nSlurmctldHost={node}(127.0.0.1)\nSlurmUser=root\n"
            f"SlurmctldPort={find_free_port()}\nSlurmdPort={find_free_port()}\n"
            f"CommunicationParameters=NoInAddrAny,NoCtldInAddrAny\n"
            f"AuthInfo=socket={folder}/munge\nStateSaveLocation={folder}/state\n"
            f"SlurmdSpoolDir={folder}/spool\nSlurmctldPidFile={folder}/controller.pid\n"
            f"SlurmdPidFile={folder}/node.pid\nProctrackType=proctrack/linuxproc\n"
            f"SelectType=select/cons_tres\nSlurmdParameters=config_overrides\nMailProg=/bin/true\n"
            f"JobCompType=jobcomp/filetxt\nJobCompLoc={folder}/jobs\n"
            f"NodeName={node} NodeAddr=127.0.0.1 CPUs=4\n"
            f"PartitionName=bench Nodes=ALL Default=YES State=UP\n"
        )
        env = {"SLURM_CONF": str(folder / "slurm.conf")}
        files = [f"--{kind}-file={folder}/{kind}" for kind in ("key", "pid", "seed")]
        servers = [
            (["munged", "-F", f"--socket={folder}/munge", *files], f"munge -n -S {folder}/munge"),
            (["slurmctld", "-D"], "scontrol ping | grep UP"),
            (["slurmd", "-D"], "sinfo -h -o %t | grep -x idle"),
        ]
        for argv, ready in servers:
            stack.enter_context(daemon(argv, ["sh", "-c", ready], folder / f"{argv[0]}.log", env))
        yield env
