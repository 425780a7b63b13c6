"""Take a `RUN` line apart, with lit's own parser, into the commands that we can stand in for."""

from __future__ import annotations

import re
from collections.abc import Iterator, Sequence
from pathlib import Path
from typing import Any

from msgspec import Struct
from msgspec.structs import replace

from layers.cases.scripts import OutputCheck, ScriptedRun

_ASSIGNMENT = re.compile(r"([A-Za-z_]\w*)=(.*)", re.S)
_FILE_CHECK = re.compile(r"%?(?i:FileCheck)|%fcheck-[\w-]+")
_FILE_CHECK_OPTION = re.compile(
    r"--?(?:(?:check|comment)-prefix(?:es)?|implicit-check-not|match-full-lines|strict-whitespace"
    r"|ignore-case|allow-[\w-]+|enable-var-scope)(?:=.*)?|-D.+"
)
_TAKES_VALUE = re.compile(r"--?(?:(?:check|comment)-prefix(?:es)?|implicit-check-not)")
_MERGES_STDERR = ((">&", 2), "1")


class NotUnderstood(Exception):
    """The line has a form that we don't know."""


class Command(Struct, frozen=True):
    words: tuple[str, ...]
    merges_stderr: bool


def split_pipelines(text: str, test: Path) -> Iterator[list[Command]]:
    """Yield the pipelines that `&&` joins."""
    from lit.ShUtil import ShParser

    try:
        tree = ShParser(text).parse()
    except (ValueError, IndexError):
        raise NotUnderstood from None
    return _flatten(tree, test)


def strip_prefixes(words: Sequence[str], line: int) -> tuple[Sequence[str], ScriptedRun]:
    """Take `env` and `not` off a command. Return the rest, and a run with what they ask for."""
    run = ScriptedRun(line)
    while words:
        if assignment := _ASSIGNMENT.fullmatch(words[0]):
            run = replace(run, env=(*run.env, (assignment[1], assignment[2])))
        elif words[0] == "-u" and words[1:]:
            run, words = replace(run, env=(*run.env, (words[1], None))), words[1:]
        elif words[0] in ("not", "%not", "--crash"):
            run = replace(run, fails=True)
        elif words[0] not in ("env", "%env", "%run"):
            return words, run
        words = words[1:]
    raise NotUnderstood


def read_output_check(pipeline: Sequence[Command], test: Path) -> OutputCheck | None:
    """Read the commands that a program's output is piped through: sorts, and then FileCheck."""
    source, *filters = pipeline
    if not filters:
        return None
    check = _read_file_check(filters[-1].words, test)
    for command in filters[:-1]:
        if command.words[0] == "%sort-threads" or sorted(command.words) == ["-n", "-s", "sort"]:
            check = replace(check, order="by number")
        elif command.words == ("sort",):
            check = replace(check, order="sorted")
        elif command.words[0] != "tee":
            raise NotUnderstood
    return replace(check, with_stderr=source.merges_stderr)


def _read_file_check(words: Sequence[str], test: Path) -> OutputCheck:
    if not _FILE_CHECK.fullmatch(words[0]):
        raise NotUnderstood
    file, options = test, []
    rest = iter(words[1:])
    for word in rest:
        if _TAKES_VALUE.fullmatch(word):
            options.append(f"{word}={next(rest, '')}")
        elif _FILE_CHECK_OPTION.fullmatch(word):
            options.append(word)
        elif Path(word).is_absolute() and Path(word).is_file():
            file = Path(word)
        elif word != "%s" and not re.fullmatch(r"--?(?:dump-input=.*|vv?|color)", word):
            raise NotUnderstood
    return OutputCheck(file, tuple(options))


def _flatten(node: Any, test: Path) -> Iterator[list[Command]]:
    from lit.ShCommands import Seq

    if not isinstance(node, Seq):
        yield [_read_command(command, test) for command in node.commands]
    elif node.op == "&&":
        yield from _flatten(node.lhs, test)
        yield from _flatten(node.rhs, test)
    else:
        raise NotUnderstood


def _read_command(command: Any, test: Path) -> Command:
    if any(redirect != _MERGES_STDERR for redirect in command.redirects):
        raise NotUnderstood
    words = (str(getattr(word, "pattern", word)) for word in command.args)
    folder = str(test.parent)
    expanded = (
        re.sub(r"%%|%[Sp](?![\w-])", lambda m: folder if m[0] != "%%" else "%", w) for w in words
    )
    return Command(tuple(expanded), merges_stderr=bool(command.redirects))
