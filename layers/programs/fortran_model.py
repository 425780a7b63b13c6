"""Build the model of a Fortran program: its outline first, then its names."""

from __future__ import annotations

from layers.openmp.constructs import Construct, Model
from layers.programs.fortran import join_lines
from layers.programs.fortran_outline import FortranOutline, read_outline
from layers.programs.source import Segment, Source


def read_fortran_model(source: Source) -> Model:
    from layers.programs.fortran_names import Modules, NameReader  # fparser is slow to import.

    outline = read_outline(source)
    names = NameReader(outline, Modules(source.siblings))
    names.read()
    return Model(tuple(outline.constructs), names.has_main)


def read_constructs(segments: tuple[Segment, ...], *, fixed: bool) -> tuple[Construct, ...]:
    """The constructs of a text, without their variables."""
    return tuple(FortranOutline(join_lines(segments, fixed=fixed)).constructs)
