"""A bundle's one file: a Python zip application, with the OpenMP runtime packed inside."""

from __future__ import annotations

import io
import tarfile
import zipfile
from collections.abc import Mapping
from pathlib import Path

_RUNTIME_ARCHIVE = "runtime.tar.xz"
_PARENTS = ("layers", "layers/execution")


def pack_bundle(main: str, members: Mapping[str, Path], runtime: Path) -> bytes:
    """Pack the text of `__main__.py`, files by name, an xz archive of libraries, and this code."""
    own = {f"{_PARENTS[-1]}/node/{file.name}": file for file in Path(__file__).parent.glob("*.py")}
    packed = io.BytesIO()
    with zipfile.ZipFile(packed, "w", zipfile.ZIP_DEFLATED, strict_timestamps=False) as archive:
        archive.writestr("__main__.py", main)
        for package in _PARENTS:
            archive.writestr(f"{package}/__init__.py", "")
        for name, file in sorted({**own, **members}.items()):
            archive.write(file, name)
        archive.write(runtime, _RUNTIME_ARCHIVE, zipfile.ZIP_STORED)
    return packed.getvalue()


def unpack_bundle(bundle: Path, folder: Path) -> None:
    """Unpack its files into `folder`, and its libraries into `folder/lib`."""
    with zipfile.ZipFile(bundle) as archive:
        for member in archive.infolist():
            if member.filename != _RUNTIME_ARCHIVE:
                Path(archive.extract(member, folder)).chmod(0o755)
        with (
            archive.open(_RUNTIME_ARCHIVE) as packed,
            tarfile.open(fileobj=packed, mode="r|xz") as tar,
        ):
            tar.extraction_filter = getattr(tarfile, "data_filter", None)
            tar.extractall(folder / "lib")
