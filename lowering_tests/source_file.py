"""What one source file asks for: its constructs as regions, and what its functions do."""

from __future__ import annotations

from collections.abc import Sequence
from functools import cached_property

from layers.errors import NoEvidence, UsageError
from layers.evidence.offload import Call, Event, Function, OffloadModel, Store
from layers.openmp.constructs import Construct
from layers.programs.c_text import CText, parse_source
from layers.programs.fortran import is_fixed_form
from layers.programs.model import read_model
from layers.programs.preprocessing import Source
from layers.rex_output.fortran import read_procedures
from lowering_tests.regions import Region
from lowering_tests.source_walk import Boundary, SourceWalker

DATA_DIRECTIVES = ("target data", "target enter data", "target exit data", "target update")


class SourceFile:
    def __init__(self, source: Source, *, has_siblings: bool = False):
        """With `has_siblings`, its program has other files."""
        self.source = source
        self.model = read_model(source)
        self.is_whole_program = self.model.has_main and not has_siblings
        reader = _walk(source, self.model.constructs)
        self.functions: dict[str, Function] = reader.functions
        self.regions: dict[Construct, Region] = reader.regions
        events = (event for function in self.functions.values() for event in function.events)
        self.starts = {e.construct: e for e in events if isinstance(e, Boundary) and e.opens}
        ordered = [self.regions[c] for c in self.model.constructs]
        outermost = [region for region in ordered if not is_on_device(region.construct.parent)]
        self.targets = [region for region in outermost if region.construct.is_target_region]
        self.data = [region for region in outermost if region.name in DATA_DIRECTIVES]

    @property
    def offloads(self) -> bool:
        return bool(self.targets or self.data)

    @property
    def sets_default_device(self) -> bool:
        return self.count_calls("omp_set_default_device") > 0

    def name_function(self, construct: Construct) -> str | None:
        """Return the function that holds it. The model of Fortran doesn't name procedures."""
        if self.source.language != "fortran":
            return construct.function
        before = [
            (procedure.place.line or 0, name)
            for name, procedure in self._procedures.items()
            if procedure.place.file == construct.file
            and (procedure.place.line or 0) <= construct.line
        ]
        return max(before, default=(0, "main"))[1]

    @cached_property
    def _procedures(self) -> dict[str, Function]:
        fixed_form = is_fixed_form(self.source.path.suffix, self.source.flags)
        return read_procedures(self.source.segments, fixed_form=fixed_form)

    def list_events(self, function: str | None) -> tuple[Event, ...]:
        return self.functions[function].events if function in self.functions else ()

    def list_stores(self, function: str | None) -> list[Store]:
        return [event for event in self.list_events(function) if isinstance(event, Store)]

    def may_be_omitted(self, region: Region, model: OffloadModel) -> bool:
        """Whether the compiler may have found that a construct can never run."""
        if not model.dialect.omits_unused_code:
            return False
        if region.dead:
            return True
        if any(model.has_code(region.construct.file, line) for line in region.lines):
            return False
        # We don't work out every constant that a compiler does, so any branch may be dead.
        start = self.starts.get(region.construct)
        is_emitted = self.source.language == "c" and region.construct.function in model.functions
        return not (is_emitted and start) or bool(start and start.guards)

    def count_calls(self, name: str) -> int:
        events = (event for function in self.functions.values() for event in function.events)
        return sum(isinstance(event, Call) and event.name == name for event in events)


def is_on_device(construct: Construct | None) -> bool:
    return construct is not None and (construct.is_target_region or is_on_device(construct.parent))


def _walk(source: Source, constructs: Sequence[Construct]) -> SourceWalker:
    try:
        text = CText((), "c") if source.language == "fortran" else parse_source(source)
        text.require_paired_brackets()
        walker = SourceWalker(text, constructs, source.language)
        walker.read_functions()
    except NoEvidence as error:
        first = error.diagnostics[0]
        raise UsageError(error.message, first.file, first.line) from None
    return walker
