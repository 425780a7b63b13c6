"""The tutorial's commands, after the install, print what it says."""

import os
import re
import shutil
import subprocess

import pytest

from support import BIN, ROOT


@pytest.mark.slow
def test_the_tutorial_is_true(tmp_path):
    shutil.copytree(ROOT / "docs/tutorial", tmp_path / "checkout/docs/tutorial")
    _install, *blocks = re.findall(
        r"(?s)```console\n(.*?)```", (ROOT / "docs/tutorial.md").read_text()
    )
    steps = re.findall(r"(?m)^\$ (.*)\n((?:(?!\$ ).*\n)*)", "".join(blocks))
    script = "\n".join(f"{command} 2>&1; printf '\\0'" for command, _ in steps)
    env = {**os.environ, "PATH": f"{BIN}:{os.environ['PATH']}"}
    ran = subprocess.run(
        ["sh", "-c", script], cwd=tmp_path / "checkout", env=env, capture_output=True, text=True
    )
    for (command, shown), printed in zip(steps, ran.stdout.split("\0")[:-1], strict=True):
        pieces = (re.escape(piece.strip()) for piece in shown.split("…"))
        assert re.search(".*".join(pieces), printed, re.S), f"{command}\n{printed}"
