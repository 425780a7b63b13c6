"""All the files of a draft as one text, so that one edit can reach into several."""

from __future__ import annotations

import re
from collections.abc import Iterator
from functools import cached_property
from pathlib import Path

from msgspec.structs import replace

from layers.cases import Language
from layers.programs.fortran import is_fixed_form
from layers.triage.drafts import PLACED_KEYS, Draft
from layers.triage.reduction.c_outline import outline_c
from layers.triage.reduction.directive_outline import outline_directives
from layers.triage.reduction.edits import Change, Edit, Span
from layers.triage.reduction.fortran_outline import outline_fortran
from layers.triage.reduction.layout import lay_out
from layers.triage.reduction.masks import list_comments, mask_code
from layers.triage.reduction.outline import DIRECTIVE, Fragment, Siblings, SourceOutline

_BETWEEN_FILES = "\n\0\n"  # No source holds a NUL.
# Without `compare` or `threads`, a right answer could look wrong, so those stay.
_OPTIONAL_SETTING = re.compile(rf"\blayers:\s*(?:flags|args|{'|'.join(PLACED_KEYS)})\s*=")


class Sheet:
    def __init__(self, draft: Draft, *, keeps_main: bool):
        self.draft = draft
        self.text = _BETWEEN_FILES.join(draft.files.values())
        self._keeps_main = keeps_main

    @property
    def has_directives(self) -> bool:
        return DIRECTIVE.search(self.text) is not None

    def apply(self, edit: Edit) -> Sheet:
        """Make the edited sheet. An emptied file keeps its place, so that positions stay true."""
        texts = edit.apply(self.text).split(_BETWEEN_FILES)
        if len(texts) != len(self.draft.files):  # An unclosed bracket led it into the next file.
            return self
        return self._with_files(dict(zip(self.draft.files, texts, strict=True)))

    def tidy(self) -> Sheet:
        """Drop comments and blank lines, and indent anew."""
        if self.draft.is_directive:
            return self
        files = {
            name: lay_out(span.read(self.text), language, fixed_form=self._is_fixed(name))
            for name, span, language in self._list_parts()
        }
        return self._with_files(files)

    def prune(self) -> Draft:
        """The draft without its emptied sources, and the headers that nothing includes."""
        draft = self.draft
        others = (name for name in draft.units[1:] if draft.files[name].strip())
        kept = list(units := (draft.name, *others))
        for name in kept:
            included = re.findall(r'(?i)include[ \t]*"(.+?)"', draft.files[name])
            kept += (n for n in dict.fromkeys(included) if n in draft.files and n not in kept)
        return replace(draft, files={name: draft.files[name] for name in kept}, units=units)

    @cached_property
    def outline(self) -> SourceOutline:
        parts = list(self._list_parts())
        masks = (
            mask_code(span.read(self.text), language, fixed_form=self._is_fixed(name))
            for name, span, language in parts
        )
        outline = SourceOutline(self.text, "\n \n".join(masks))
        outline.roots = {"main"} if self._keeps_main else set()
        for name, span, language in parts:
            pragmas = outline_directives(outline, span)
            if self.draft.is_directive:
                break
            if language == "fortran":
                outline_fortran(outline, span, pragmas)
            else:
                outline_c(outline, span, language, pragmas)
            outline.rewrites["names"] += self._merge_into_main(name, span)
        outline.add_row(Siblings("lists", list(self._list_optional_settings(parts[0][1]))))
        return outline

    def _list_optional_settings(self, main: Span) -> Iterator[Fragment]:
        fixed_form = self._is_fixed(self.draft.name)
        for span in list_comments(main.read(self.text), self.draft.language, fixed_form=fixed_form):
            if _OPTIONAL_SETTING.search(span.read(self.text)):
                yield Fragment(span)

    def _merge_into_main(self, name: str, part: Span) -> Iterator[Edit]:
        """Put a source before the main file, or a header in the place of its first `include`."""
        draft, text = self.draft, part.read(self.text)
        if name == draft.name or not text.strip():
            return
        pattern = rf'(?im)^[ \t]*#?[ \t]*include[ \t]*"{re.escape(name)}".*'
        places = [Span(*match.span()) for match in re.finditer(pattern, self.text)]
        if name in draft.units and Path(name).suffix == Path(draft.name).suffix:
            places = [Span(0, 0)]
        if places and not part.holds(places[0]):
            yield Edit((Change(part), Change(places[0], f"{text}\n"), *map(Change, places[1:])))

    def _list_parts(self) -> Iterator[tuple[str, Span, Language]]:
        start = 0
        for name, text in self.draft.files.items():
            yield name, Span(start, start + len(text)), self.draft.find_language(name)
            start += len(text) + len(_BETWEEN_FILES)

    def _is_fixed(self, name: str) -> bool:
        return is_fixed_form(Path(name if name in self.draft.units else self.draft.name).suffix)

    def _with_files(self, files: dict[str, str]) -> Sheet:
        return Sheet(replace(self.draft, files=files), keeps_main=self._keeps_main)
