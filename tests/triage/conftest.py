import subprocess

import pytest

from support import write_script


class Mendable:
    """A wrapper around a real compiler, whose fault can be mended and changed."""

    def __init__(self, path):
        self.path = path

    def become(self, body):
        write_script(self.path, body)
        return self


@pytest.fixture
def compiler(tmp_path):
    return Mendable(tmp_path / "cc")


@pytest.fixture
def run_alone():
    """Run a script from another folder, with neither layers nor a toolchain in the environment."""

    def run(script, **variables):
        env = {"PATH": "/usr/bin:/bin", **variables}
        return subprocess.run([script], cwd="/", env=env, capture_output=True, text=True)

    return run
