from pathlib import Path

import pytest

from support import run_layers, write_files

SOURCE = Path(__file__).with_name("scale.c").read_text()
TIMING = """[timing]\nsource = "line"\npattern = 'total time: (\\S+) s'\nunit = "s"\n"""


class Project:
    """A user's folder of benchmarks, measured on the host device."""

    def __init__(self, root):
        self.root = root

    def add(self, name, tables="", *, timing=TIMING, top='sources = ["scale.c"]', files=None):
        spec = f"{top}\n{timing}{tables}\n"
        write_files(self.root / name, {"scale.c": SOURCE, "bench.toml": spec, **(files or {})})
        return self.root / name

    def run(self, *arguments, **options):
        return run_layers(*arguments, cwd=self.root, **options)

    def bench(self, *arguments, samples=1, **options):
        counts = ["--samples", samples, "--max-samples", samples]
        return self.run("bench", "--device", "host", *counts, *arguments, **options)

    def measure(self, name, *arguments, **options):
        """The one row of one benchmark. The exit status must follow its verdict."""
        ran = self.bench(name, *arguments, **options)
        assert ran.report, ran.err
        (row,) = ran.report["rows"]
        assert ran.status == (row["verdict"] == "withheld")
        return row


@pytest.fixture
def project(tmp_path):
    return Project(tmp_path)
