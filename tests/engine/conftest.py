import json
import os
from pathlib import Path

import pytest

from support import run_layers, write_files

LIST = "".join(f"#pragma omp parallel private({name})\n" for name in ("a", "b", "c", "d"))


class Project:
    """A user's folder, with a compiler that comes from outside through an entry point."""

    def __init__(self, root):
        self.folder = root / "project"
        self._faults, self._log = root / "faults.json", root / "asked.log"
        write_files(
            root,
            {
                "project/list.txt": LIST,
                "project/layers.toml": 'compiler = "echo"\n',
                "site/echo_adapter.py": Path(__file__).with_name("echo_adapter.py").read_text(),
                "site/echo-1.dist-info/METADATA": "Name: echo\nVersion: 1\n",
                "site/echo-1.dist-info/entry_points.txt": (
                    "[layers.compilers]\necho = echo_adapter:Echo\n"
                ),
            },
        )
        search = [str(root / "site"), *filter(None, [os.environ.get("PYTHONPATH")])]
        self.env = {
            "PYTHONPATH": os.pathsep.join(search),
            "ECHO_FAULTS": str(self._faults),
            "ECHO_LOG": str(self._log),
            "LAYERS_CACHE_DIR": str(root / "cache"),
        }
        self.set_faults()

    def set_faults(self, **faults):
        """By a directive's variable: reject, decline, drop, die, or a command to run."""
        self._faults.write_text(json.dumps(faults))

    def run(self, *arguments, **options):
        self._log.write_text("")
        return run_layers("run", *arguments, cwd=self.folder, env=self.env, **options)

    @property
    def asked(self):
        """The variables of the directives that the last run gave to the compiler."""
        return self._log.read_text().split()


@pytest.fixture
def project(tmp_path):
    return Project(tmp_path)
