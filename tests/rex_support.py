"""Run layers on what a REX wrote, or would write, with a compiler that replays it."""

import json
import shutil
from pathlib import Path

from support import run_layers

FOLDER = Path(__file__).with_name("rex")
RECORDED, SHAPED = FOLDER / "october_2025", FOLDER / "shapes_2026"


def configure(folder, recordings, **settings):
    """Make the replay of `recordings` the default compiler of `folder`."""
    command = [str(FOLDER / "replay"), str(recordings)]
    settings = {"kind": "rex", "command": command, "helpers": str(FOLDER / "helpers"), **settings}
    lines = (f"{key} = {json.dumps(value)}\n" for key, value in settings.items() if value)
    (folder / "layers.toml").write_text(f'compiler = "r"\n[compilers.r]\n{"".join(lines)}')


def replay(folder, recordings, layer, names, **settings):
    """Run one layer on the named programs, and return its cases by those names."""
    configure(folder, recordings, **settings)
    files = [shutil.copy(next((recordings / name).glob(f"{name}.*")), folder) for name in names]
    ran = run_layers("run", *files, "--only", layer, "-j1", cwd=folder)
    assert ran.report, ran.out + ran.err
    assert ran.layer(layer)["cases"], ran.out
    return {Path(case["id"]).stem: case for case in ran.layer(layer)["cases"]}


def copy_with_edit(folder, recordings, name, file, old, new):
    """A copy of one recording, with a fault in one of its files."""
    copy = folder / "recordings"
    shutil.copytree(recordings / name, copy / name)
    path = next((copy / name).glob(file))
    assert old in path.read_text()
    path.write_text(path.read_text().replace(old, new))
    return copy


def list_codes(case):
    return {finding["code"] for finding in case["findings"]}
