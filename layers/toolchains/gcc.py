"""Find GCC installs: on `PATH` and in the managed folder. No process is started."""

from __future__ import annotations

import re
import shutil
from pathlib import Path

from msgspec import Struct

from layers.cases import Language
from layers.toolchains import COMPLETE_MARK, Tool, list_managed_majors, managed_folder

FRONT_ENDS: dict[Language, str] = {"c": "cc1", "c++": "cc1plus", "fortran": "f951"}


class GccInstall(Struct, frozen=True):
    """One release. Its `gcc` driver compiles every language whose front end is installed."""

    driver: Path
    major: int | None

    @property
    def name(self) -> str:
        return f"gcc-{self.major}" if self.major else "gcc"

    @property
    def prefix(self) -> Path:
        return self.driver.resolve().parent.parent

    @property
    def tool(self) -> Tool:
        return Tool((str(self.driver),))

    def has_language(self, language: Language) -> bool:
        return language == "c" or bool(self._find_private(FRONT_ENDS[language]))

    def list_files(self) -> list[Path]:
        """The files that decide what it does, for the cache to watch."""
        names = (*FRONT_ENDS.values(), "libgomp.so")
        files = [self.driver, *(file for name in names for file in self._find_private(name))]
        return sorted({file.resolve() for file in (*files, *self.prefix.glob("lib*/libgomp.so"))})

    def _find_private(self, name: str) -> list[Path]:
        return list(self.prefix.glob(f"lib*/gcc/*/{self.major or ''}*/{name}"))


def read_managed(major: int) -> GccInstall | None:
    prefix = managed_folder() / f"gcc-{major}"
    driver = prefix / "bin" / "gcc"
    is_whole = (prefix / COMPLETE_MARK).exists() and driver.exists()
    return GccInstall(driver, major) if is_whole else None


def list_installs() -> list[GccInstall]:
    """The system's `gcc`, then the managed ones."""
    installs = [_read_driver(Path(found).absolute())] if (found := shutil.which("gcc")) else []
    installs += filter(None, map(read_managed, list_managed_majors("gcc")))
    return installs


def _read_driver(driver: Path) -> GccInstall:
    """Take the release from the driver's real name, or else from its private folder."""
    real = driver.resolve()
    if numbered := re.search(r"-(\d+)$", real.name):
        return GccInstall(driver, int(numbered[1]))
    names = (file.parent.name.split(".")[0] for file in real.parent.parent.glob("lib*/gcc/*/*/cc1"))
    majors = {int(name) for name in names if name.isdigit()}
    return GccInstall(driver, majors.pop() if len(majors) == 1 else None)
