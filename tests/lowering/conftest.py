"""Check copies of the files in `files/`, after edits that break an invariant or only seem to."""

import re
from pathlib import Path

import pytest

from lowering_tests.cli import check_files

FILES = Path(__file__).parent / "files"


class Sample:
    def __init__(self, folder, stem, suffix=".c", sources=FILES, outputs=FILES):
        self.folder = folder
        paths = {
            "host": outputs / f"rose_{stem}{suffix}",
            "device": outputs / f"rex_lib_{stem}.cu",
            "source": sources / f"{stem}{suffix}",
            "outlined": outputs / f"rex_lib_{stem}{suffix}",
        }
        self.names = {role: path.name for role, path in paths.items()}
        self.texts = {role: path.read_text() for role, path in paths.items() if path.exists()}

    def edit(self, *edits):
        """Each is `(old, new)` for the host file, or `(role, old, new)`. `…` matches any text."""
        for *role, old, new in edits:
            role = role[0] if role else "host"
            pattern = "(.*?)".join(map(re.escape, old.split("…")))
            match = re.search(pattern, text := self.texts[role], re.S)
            assert match, f"the {role} file lacks {old!r}"
            for skipped in match.groups():
                new = new.replace("…", skipped, 1)
            self.texts[role] = text[: match.start()] + new + text[match.end() :]
        return self

    def write(self):
        for role, text in self.texts.items():
            (self.folder / self.names[role]).write_text(text)
        roles = ("host", "device", "source")
        return [self.folder / self.names[role] if role in self.texts else None for role in roles]

    def check(self, source=True):
        host, device, original = self.write()
        return check_files(host, device, original if source else None, [])

    def codes(self, source=True):
        findings = self.check(source).findings
        assert all(finding.file and finding.line for finding in findings)
        return {finding.code.removeprefix("lowering.") for finding in findings}


@pytest.fixture
def sample(tmp_path):
    return lambda *arguments: Sample(tmp_path, *arguments)


@pytest.fixture
def waves(tmp_path):
    return Sample(tmp_path, "waves")


@pytest.fixture
def team(tmp_path):
    return Sample(tmp_path, "team")
