"""Index system headers: find, for each name, the declaration that holds it.

A program uses a few dozen of the thousands of names that its headers declare, so a declaration is
parsed only when its name is used. The index of a run of header text is kept in memory and on
disk under the hash of that text, and so is never stale.
"""

from __future__ import annotations

import hashlib
import json
import os
import re
from collections.abc import Iterator
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path

from refc.brackets import match_bracket, track_depth
from refc.frontend.tokens import TOKEN_TYPES, WORDS, classify
from refc.tree import make_tag_key

_FORMAT = b"refc header index 1\n"
_HASH_LINE = re.compile(r"^#.*\n?", re.M)
_DEFINITION = re.compile(r"^#(define|undef) ([\w$]+)(\(?)", re.M)
_TAG_WORDS = ("struct", "union", "enum")

# What the compiler declares itself, and what OpenMP has added since the `omp.h` of an older one.
BUILT_IN = """
typedef __int128 __int128_t; typedef unsigned __int128 __uint128_t;
typedef void *omp_interop_t; typedef long omp_intptr_t;
typedef int omp_interop_rc_t, omp_interop_property_t, omp_interop_fr_t;
"""


@dataclass(frozen=True)
class HeaderIndex:
    declarations: dict[str, str]  # By scope key.
    macros: dict[str, bool | None]  # Whether each takes arguments; None once it is undefined.


_indexes: dict[str, HeaderIndex] = {}


def index_headers(text: str) -> HeaderIndex:
    """Index preprocessed header text, which still has its `#define` lines."""
    key = hashlib.sha256(_FORMAT + text.encode(errors="surrogateescape")).hexdigest()
    if key not in _indexes:
        if len(text) < 2000:  # Quicker to scan than to load.
            return _scan(text)
        file = _find_cache_folder() / f"{key}.json"
        try:
            _indexes[key] = HeaderIndex(**json.loads(file.read_bytes()))
        except (OSError, ValueError, TypeError):
            _indexes[key] = _scan(text)
            _store(file, _indexes[key])
    return _indexes[key]


def read_macros(text: str) -> dict[str, bool | None]:
    found = _DEFINITION.findall(text)
    return {name: bool(opening) if verb == "define" else None for verb, name, opening in found}


def _find_cache_folder() -> Path:
    if chosen := os.environ.get("REFC_CACHE_DIR"):
        return Path(chosen)
    return Path(os.environ.get("XDG_CACHE_HOME") or os.path.expanduser("~/.cache"), "refc")  # noqa: PTH111


def _store(file: Path, index: HeaderIndex) -> None:
    partial = file.with_suffix(f".{os.getpid()}.partial")
    with suppress(OSError):  # A cache that can't be written only costs time.
        file.parent.mkdir(parents=True, exist_ok=True)
        try:
            partial.write_text(json.dumps(vars(index)))
            partial.replace(file)
        finally:
            partial.unlink(missing_ok=True)


def _scan(text: str) -> HeaderIndex:
    declarations: dict[str, str] = {}
    for words in _split_declarations(WORDS.findall(_HASH_LINE.sub("", text))):
        plain = _remove_attributes(words)
        spelled = " ".join(words)
        for key in (*_find_declared_names(plain), *_find_tags_and_enumerators(plain)):
            declarations.setdefault(key, spelled)
    return HeaderIndex(declarations, read_macros(text))


def _split_declarations(words: list[str]) -> Iterator[list[str]]:
    """Cut at each outermost `;`. A function's definition becomes its prototype."""
    start, body = 0, None
    for index, depth in enumerate(track_depth(words)):
        word = words[index]
        if word == "{" and depth == 1 and _remove_attributes(words[start:index])[-1:] == [")"]:
            body = index
        if not depth and (word == ";" or body is not None):
            yield [*words[start : body or index], ";"]
            start, body = index + 1, None


def _remove_attributes(words: list[str]) -> list[str]:
    kept = []
    remaining = iter(words)
    for word in remaining:
        if TOKEN_TYPES.get(word) in ("ATTRIBUTE", "ASM", "TYPEOF"):
            match_bracket(remaining)  # This takes its parentheses out of `remaining`.
        else:
            kept.append(word)
    return kept


def _find_declared_names(words: list[str]) -> Iterator[str]:
    """Find each declarator's name: its first identifier that nothing more of a type follows."""
    searching, braces_end = True, 0
    for index, depth in enumerate(track_depth(words[:-1])):
        word = words[index]
        if index < braces_end:
            continue
        if word == "{":
            braces_end = index + (match_bracket(words[index:]) or 0)
        elif word == "," and not depth:
            searching = True
        elif searching and classify(word) == "ID":
            after = words[index + 1 : index + 5]
            is_type = after[:2] == ["(", "*"] or (after[0] == "(" and after[2:] == [")", "("])
            if after[0] in "()[,;=" and not is_type and words[index - 1] not in _TAG_WORDS:
                searching = False
                yield word


def _find_tags_and_enumerators(words: list[str]) -> Iterator[str]:
    in_enum = False
    for index, word in enumerate(words):
        if word == "{":
            if index > 1 and words[index - 2] in _TAG_WORDS:
                yield make_tag_key(words[index - 1])
            in_enum = "enum" in words[max(index - 2, 0) : index]
        elif word == "}":
            in_enum = False
        elif in_enum and words[index - 1] in "{," and words[index + 1] in ",=}":
            yield word
