"""Unpack Debian's packages into a private folder.

That needs no root, and lets releases of LLVM coexist although their `libomp-N-dev` conflict.
"""

from __future__ import annotations

import os
import shutil
from collections.abc import Sequence
from pathlib import Path

from layers import process
from layers.errors import Unavailable

TIMEOUT = 1800
REMEDY = "install LLVM with its OpenMP runtimes and set LLVM_OPENMP_INSTALL to its prefix"


class NotPackaged(Unavailable):
    """This machine has no apt-get, or its distribution lacks one of the packages."""


def unpack_packages(packages: Sequence[str], scratch: Path) -> None:
    """Download packages and unpack them under `scratch/root`."""
    if not (shutil.which("apt-get") and shutil.which("dpkg")):
        raise NotPackaged(f"{packages[0]} needs Debian's apt-get and dpkg", REMEDY)
    download = ["apt-get", "download", *packages]
    if not process.run(download, cwd=scratch, timeout=TIMEOUT).ok:
        # The system's package lists are absent or old, and only root may renew them.
        (scratch / "lists" / "partial").mkdir(parents=True, exist_ok=True)
        private = [f"-oDir::State::Lists={scratch / 'lists'}", f"-oDir::Cache={scratch}"]
        renew = ["apt-get", "update", "-oAPT::Update::Error-Mode=any", *private]
        renewed = process.run(renew, timeout=TIMEOUT)
        ran = process.run([*download, *private], cwd=scratch, env={"LC_ALL": "C"}, timeout=TIMEOUT)
        if renewed.ok and "Unable to locate package" in ran.err:
            raise NotPackaged(f"the distribution lacks a package:\n{ran.transcript()}\n", REMEDY)
        require_success(ran)
    root = scratch / "root"
    for archive in sorted(scratch.glob("*.deb")):
        require_success(process.run(["dpkg", "-x", archive, root], timeout=TIMEOUT))
        archive.unlink()
    _keep_links_inside(root)


def add_packages(packages: Sequence[str], root: Path) -> None:
    """Add packages to a folder that may be in use. No file that is there is replaced.

    Programs arrive last, so whoever finds one also finds what it needs.
    """
    with process.scratch_folder(root.parent) as scratch:
        unpack_packages(packages, scratch)
        unpacked = scratch / "root"
        files = [file for file in unpacked.rglob("*") if file.is_symlink() or file.is_file()]
        for file in sorted(files, key=lambda file: file.parent.name == "bin"):
            target = root / file.relative_to(unpacked)
            if not os.path.lexists(target):
                target.parent.mkdir(parents=True, exist_ok=True)
                file.rename(target)


def require_success(step: process.Completed) -> None:
    if not step.ok:
        raise Unavailable(f"the install failed:\n{step.transcript()}\n", REMEDY)


def _keep_links_inside(root: Path) -> None:
    for link in root.rglob("*"):
        if link.is_symlink() and (target := link.readlink()).is_absolute():
            inside = root / target.relative_to("/")
            if inside.exists():
                link.unlink()
                link.symlink_to(os.path.relpath(inside, link.parent))
