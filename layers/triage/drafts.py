"""A copy of a case that stands alone: one folder, with its settings written into its main file.

Every line keeps its number, so a finding points at the same place in the copy.
"""

from __future__ import annotations

import os
import re
import shlex
import shutil
from collections.abc import Iterator, Sequence
from pathlib import Path

from msgspec import Struct

from layers.cases import LANGUAGE_BY_SUFFIX, Case, DirectiveCase, Language, Program
from layers.cases.discovery import CaseFinder
from layers.config import Config
from layers.errors import UsageError
from layers.files import read_text

PLACED_KEYS = ("facts", "error")  # These annotations speak of the line that they stand at.

_INCLUDE = re.compile(r"""(?im)^([ \t]*(?:#[ \t]*)?include[ \t]*)([<"'])([^>"'\n]+)[>"']""")
_SETTING = re.compile(
    rf"(?m)(^[ \t*]*|(?://|!|/\*)[ \t*/!]*)layers *: *(?!(?:{'|'.join(PLACED_KEYS)})\b)[\w-]+ *="
    r"(?:(?!\*/).)*"
)


class Draft(Struct, frozen=True):
    files: dict[str, str]  # The text of each source and header, the main file first.
    units: tuple[str, ...]  # Those that are compiled.
    language: Language
    data: dict[str, Path] = {}  # Inputs and sidecars, which are copied as they are.
    originals: tuple[Path, ...] = ()  # The files that it was made from.
    build: str = ""  # Which of the builds that a lit test asks for.

    @property
    def name(self) -> str:
        return self.units[0]

    @property
    def is_directive(self) -> bool:
        return Path(self.name).suffix.lower() == ".txt"

    def find_language(self, name: str) -> Language:
        return LANGUAGE_BY_SUFFIX.get(Path(name).suffix, self.language)

    def count_lines(self) -> int:
        return sum(len(text.splitlines()) for text in self.list_texts().values())

    def list_texts(self) -> dict[str, str]:
        """The files as they are written: the main one then names the other sources."""
        if not self.units[1:]:
            return self.files
        sources = format_setting("sources", shlex.join(self.units[1:]), self.language)
        return {**self.files, self.name: f"{self.files[self.name].rstrip()}\n{sources}\n"}

    def refuse_overwriting(self, folder: Path) -> None:
        """Raise `UsageError` if a file that it was made from lies where it would be written."""
        names = (*self.files, *self.data, f"{Path(self.name).stem}.expected")
        for target in (folder / name for name in names):
            if target.exists() and any(map(target.samefile, self.originals)):
                raise UsageError("--out would overwrite this input; choose another folder", target)

    def write(self, folder: Path) -> Case:
        """Write it, and read it back as a case."""
        for name in (*self.files, *self.data):
            (folder / name).parent.mkdir(parents=True, exist_ok=True)
        for name, text in self.list_texts().items():
            (folder / name).write_text(text, encoding="utf-8")
        for name, source in self.data.items():
            shutil.copyfile(source, folder / name)
        cases = CaseFinder(Config(folder)).find([folder / self.name])
        return next((case for case in cases if _label_build(case) == self.build), cases[0])


def make_draft(case: Case) -> Draft:
    if isinstance(case, DirectiveCase):
        return _draft_directive(case)
    if not isinstance(case, Program):
        raise UsageError(
            "this is a benchmark, and only programs and directives can be copied", case.path
        )
    names: dict[Path, str] = {}
    units = tuple(_name_file(path, names) for path in (case.path, *case.sources))
    folders, flags = _part_include_folders(case.flags)
    files: dict[str, str] = {}
    while waiting := [path for path, name in names.items() if name not in files]:
        for path in waiting:
            files[names[path]] = _localise_includes(path, folders, names)
    # A header that a macro names can't be followed, so it is still looked for where it was.
    if any(re.search(r"(?m)^[ \t]*#[ \t]*include[ \t]+\w", text) for text in files.values()):
        flags += (f"-I{folder}" for folder in (case.path.parent, *folders))
    data = dict(_list_sidecars(case))
    settings = _list_settings(case, flags, data)
    main = _SETTING.sub(r"\1", files[units[0]])
    files[units[0]] = "\n".join([main.rstrip("\n"), *settings, ""])
    return Draft(files, units, case.language, data, (*names, *data.values()), _label_build(case))


def format_setting(key: str, value: str, language: Language) -> str:
    return format_comment(f"layers: {key} = {value}", language)


def format_comment(text: str, language: Language) -> str:
    return f"! {text}" if language == "fortran" else f"// {text}"


def _label_build(case: Case) -> str:
    return case.script.label if isinstance(case, Program) and case.script else ""


def _draft_directive(case: DirectiveCase) -> Draft:
    lines = ["LANGUAGE: c++"] if case.language == "c++" else []
    lines += [f"OPENMP: {case.openmp}"] if case.openmp else []
    lines += [case.text] if case.valid else ["EXPECT: invalid", case.text]
    lines += [f"PASS: {case.reprint}"] if case.reprint else []
    name = case.path.name
    return Draft({name: "\n".join([*lines, ""])}, (name,), case.language, {}, (case.path,))


def _name_file(path: Path, names: dict[Path, str]) -> str:
    """Give a file a name of its own in the one folder."""
    if path not in names:
        is_taken = path.name in names.values()
        names[path] = f"{path.stem}_{len(names)}{path.suffix}" if is_taken else path.name
    return names[path]


def _part_include_folders(flags: Sequence[str]) -> tuple[list[Path], list[str]]:
    """The folders of `-I` and `-iquote`, whose headers are copied, and the other flags."""
    folders, others = [], []
    words = iter(flags)
    for word in words:
        if word.startswith("-I") or word == "-iquote":
            folders.append(Path(word[2:] if word.startswith("-I") else next(words, "")))
            others += [word] if any(folders[-1].glob("*.mod")) else []
        else:
            others.append(word)
    return folders, others


def _localise_includes(path: Path, folders: Sequence[Path], names: dict[Path, str]) -> str:
    def localise(include: re.Match[str]) -> str:
        start, bracket, name = include.groups()
        places = folders if bracket == "<" else (path.parent, *folders)
        header = next((place / name for place in places if (place / name).is_file()), None)
        if not header:
            return include[0]
        return f'{start}"{_name_file(Path(os.path.normpath(header)), names)}"'

    return _INCLUDE.sub(localise, read_text(path))


def _list_sidecars(program: Program) -> Iterator[tuple[str, Path]]:
    sidecars = [*map(program.sidecar, (".expected", ".stdin", ".ast")), program.reference_output]
    sidecars += program.script.list_files(program.path.parent) if program.script else ()
    for file in sidecars:
        if file != program.path and file.is_file() and file.is_relative_to(program.path.parent):
            yield str(file.relative_to(program.path.parent)), file


def _list_settings(program: Program, flags: Sequence[str], data: dict[str, Path]) -> list[str]:
    """Write what the suite, the comments and the command line say. Add the inputs to `data`."""
    unwritten = (*PLACED_KEYS, "flags", "sources", "args")
    settings = [(a.key, a.value) for a in program.annotations if a.key not in unwritten]
    if (mode := program.find("compare")) and mode.value != "numeric":
        settings = [pair for pair in settings if pair[0] not in ("rtol", "atol")]
    if stated := program.find("args"):
        words = []
        for word in program.split_words("args"):
            file = stated.file.parent / word
            if not os.path.isabs(word) and os.path.isfile(file):  # noqa: PTH113, PTH117 (a word may be too long for Path)
                word = file.name if ".." in Path(word).parts else word
                data[word] = file
            words.append(word)
        settings.append(("args", shlex.join(words)))
    if program.script and len(runs := program.script.runs) == 1:  # It may outlive its script.
        variables = [f"{name}={value}" for name, value in runs[0].env if value is not None]
        settings += [("env", shlex.join(variables))] if variables else []
    settings += [("flags", shlex.join(flags))] if flags else []
    return [format_setting(key, value, program.language) for key, value in settings]
