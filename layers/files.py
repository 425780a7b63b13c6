"""Read files as people save them, and write files so that an interruption loses nothing."""

from __future__ import annotations

import codecs
import math
import os
import re
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import Any, TypeVar

import msgspec

from layers.errors import UsageError, suggest
from layers.invisible import name_invisible

MAX_TEXT_BYTES = 16 << 20

Record = TypeVar("Record")


def decode_text(data: bytes) -> str:
    """Decode UTF-8, marked UTF-16 or Latin-1, and end every line with a bare newline."""
    if data.startswith((codecs.BOM_UTF16_LE, codecs.BOM_UTF16_BE)):
        text = data.decode("utf-16", errors="replace")
    else:
        data = data.removeprefix(codecs.BOM_UTF8)
        try:
            text = data.decode()
        except UnicodeDecodeError:
            text = data.decode("latin-1")
    return text.replace("\r\n", "\n").replace("\r", "\n")


def escape_stray_bytes(text: str) -> str:
    """Escape the bytes of a file's name that are no UTF-8, which TOML can't hold."""
    return text.encode(errors="backslashreplace").decode()


def read_text(path: Path, limit: int = MAX_TEXT_BYTES) -> str:
    """Read a user's text file, refusing one that is missing, binary or too large."""
    try:
        if path.is_fifo() and not path.is_symlink():  # `<(command)` is a link, and has a writer.
            raise UsageError("this is a named pipe, and no file", path)
        if path.stat().st_size > limit:
            raise UsageError(f"the file is larger than the limit of {limit >> 20} MiB", path)
        text = decode_text(path.read_bytes())
    except OSError as error:
        raise UsageError(f"can't read the file: {error.strerror}", path) from None
    if "\0" in text:
        line = text.count("\n", 0, text.index("\0")) + 1
        raise UsageError("this is a binary file: it holds a NUL byte", path, line)
    return text


def write_atomically(path: Path, content: str | bytes) -> None:
    """Replace a file whole, so that a crash or a full disk leaves the old one."""
    data = content.encode(errors="surrogateescape") if isinstance(content, str) else content
    try:
        if path.exists() and not path.is_file():
            path.write_bytes(data)  # A pipe or /dev/stdout can't be replaced.
            return
        target = path.resolve()
        target.parent.mkdir(parents=True, exist_ok=True)
        partial = target.with_name(f".{target.name}.{os.getpid()}.partial")
        try:
            with partial.open("wb") as stream:
                with suppress(FileNotFoundError, PermissionError):  # Keep its mode and owner.
                    status = target.stat()
                    partial.chmod(status.st_mode & 0o7777)
                    os.chown(partial, status.st_uid, status.st_gid)
                stream.write(data)
                stream.flush()
                os.fsync(stream.fileno())
            partial.replace(target)
        finally:
            partial.unlink(missing_ok=True)
    except OSError as error:
        raise UsageError(f"can't write the file: {error.strerror}", path) from None


@contextmanager
def locked(folder: Path) -> Iterator[None]:
    """Hold a folder against other runs. The lock leaves no file and dies with its process."""
    import fcntl

    descriptor = os.open(folder, os.O_RDONLY)
    try:
        fcntl.flock(descriptor, fcntl.LOCK_EX)
        yield
    finally:
        os.close(descriptor)


def cache_folder() -> Path:
    """Where results and other things that can be made again are kept."""
    if chosen := os.environ.get("LAYERS_CACHE_DIR"):
        return Path(chosen).absolute()
    import platformdirs

    return platformdirs.user_cache_path("layers")


def parse_toml(path: Path) -> dict[str, Any]:
    import tomllib

    text = read_text(path)
    try:
        return tomllib.loads(text)
    except tomllib.TOMLDecodeError as error:
        message = f"invalid TOML: {error}"
        line = int(found[1]) if (found := re.search(r"at line (\d+)", message)) else None
        if line and (character := name_invisible(text.split("\n")[line - 1])):
            message += f"; the line holds {character}"
        raise UsageError(message, path, line) from None
    except RecursionError:
        raise UsageError("invalid TOML: it is nested too deeply", path) from None


def read_toml(path: Path, record: type[Record], version: int = 1) -> Record:
    """Read a TOML file into a struct that forbids unknown fields and has a `version`."""
    return convert_table(parse_toml(path), record, path, version)


def convert_table(table: Any, record: type[Record], path: Path, version: int = 1) -> Record:
    found = table.get("version", version) if isinstance(table, dict) else version
    if isinstance(found, int) and not 1 <= found <= version:
        message = f"format version {found} is unknown to this release, which reads up to {version}"
        raise UsageError(message, path, line_of_key(path, "version"))
    if key := _find_endless_number(table):
        raise UsageError(f"'{key}' must be a finite number", path, line_of_key(path, key))
    try:
        return msgspec.convert(table, record)
    except msgspec.ValidationError as error:
        message = str(error)
    if unknown := re.search(r"unknown field `(.*?)`", message):
        key = unknown[1]
        message = f"unknown key '{key}'; {suggest(key, _field_names(record) - {key})}"
    else:
        place = message.partition(" - at `$")[2]
        key = (re.findall(r"\.([\w-]+)", place) or [""])[-1]
        wrong = re.match(r"Invalid enum value '(.*)' - at", message)
        if wrong and (choices := _list_choices(record, key)):
            message = f"'{key}' can't be '{wrong[1]}'; {suggest(wrong[1], choices)}"
    raise UsageError(message.replace("`$.", "`"), path, line_of_key(path, key) if key else None)


def line_of_key(path: Path, key: str) -> int | None:
    """Find a TOML key's first line, since tomllib keeps no positions."""
    pattern = re.compile(rf"""(^|[\[.{{,])\s*["']?{re.escape(key)}["']?\s*[=.\]]""")
    lines = enumerate(read_text(path).split("\n"), 1)
    return next((number for number, line in lines if pattern.search(line.split("#")[0])), None)


def _find_endless_number(table: Any) -> str | None:
    """The key of an `inf` or a `nan`. As a tolerance or a timeout, it would turn a check off."""
    waiting = [("", table)]
    while waiting:
        key, value = waiting.pop()
        if isinstance(value, float) and not math.isfinite(value):
            return key
        if isinstance(value, dict):
            waiting += value.items()
        elif isinstance(value, list):
            waiting += ((key, item) for item in value)
    return None


def _list_choices(record: type, key: str) -> set[str]:
    _, components = msgspec.json.schema_components([record])
    fields = (schema.get("properties", {}).get(key, {}) for schema in components.values())
    forms = (form for field in fields for form in field.get("anyOf", [field]))
    return {str(choice) for form in forms for choice in form.get("enum", ())}


def _field_names(record: type) -> set[str]:
    _, components = msgspec.json.schema_components([record])
    return {name for schema in components.values() for name in schema.get("properties", ())}
