"""Install packages of conda-forge into the managed folder, without root and without conda."""

from __future__ import annotations

import shutil
from collections.abc import Callable, Sequence
from pathlib import Path

from layers import process
from layers.errors import Unavailable
from layers.files import locked
from layers.toolchains import COMPLETE_MARK, managed_folder

_CHANNEL = "conda-forge"


def install_environment(
    name: str,
    packages: Sequence[str],
    *,
    remedy: str,
    extras: Sequence[str] = (),
    finish: Callable[[Path], None] | None = None,
) -> Path:
    """Install packages in the managed folder `name`, unless they are there, and return it.

    `extras` are left out where the channel lacks them. Conda's packages hold their own path, so
    the folder can't be built elsewhere and renamed: a mark, written last, says that it is whole.
    """
    folder = managed_folder()
    folder.mkdir(parents=True, exist_ok=True)
    prefix = folder / name
    with locked(folder):
        if not (prefix / COMPLETE_MARK).exists():
            shutil.rmtree(prefix, ignore_errors=True)
            try:
                _download(packages, extras, prefix)
            except Exception as error:  # Rattler's errors have no common base.
                raise Unavailable(f"the install of {name} failed: {error}", remedy) from None
            if finish:
                finish(prefix)
            (prefix / COMPLETE_MARK).touch()
    return prefix


def _download(packages: Sequence[str], extras: Sequence[str], prefix: Path) -> None:
    import asyncio

    import rattler
    from rattler.exceptions import SolverError

    async def solve_and_install(cache: Path) -> None:
        gateway = rattler.Gateway(cache_dir=cache)
        machine = rattler.VirtualPackage.detect()

        async def solve(*specs: str) -> list[rattler.RepoDataRecord]:
            return await rattler.solve([_CHANNEL], specs, gateway=gateway, virtual_packages=machine)

        try:
            records = await solve(*packages, *extras)
        except SolverError:
            records = await solve(*packages)
        await rattler.install(records, prefix, cache_dir=cache / "packages", show_progress=False)

    with process.scratch_folder(prefix.parent) as cache:
        asyncio.run(solve_and_install(cache))
