"""Evidence for the lowering layer: what a compiler's output registers, launches and maps.

It is read from generated C and CUDA files (`layers.rex_output`) or from LLVM IR. What a reader
can't show is None, and the checks that need it are left out.
"""

from __future__ import annotations

from enum import IntFlag
from pathlib import PurePath
from typing import TypedDict

from msgspec import Struct

from layers.evidence.values import Value
from layers.registry import load_moved

MEMBER_OF = 0xFFFF << 48  # The bits of a map type that name the struct which holds the argument.
ARRAY_ROLES = ("bases", "addresses", "sizes", "types")


def __getattr__(name: str) -> object:
    return load_moved(__name__, name)


class MapBits(IntFlag):
    """libomptarget's map types."""

    TO = 0x1
    FROM = 0x2
    ALWAYS = 0x4
    DELETE = 0x8
    PTR_AND_OBJ = 0x10
    TARGET_PARAM = 0x20
    RETURN_PARAM = 0x40
    PRIVATE = 0x80
    LITERAL = 0x100
    IMPLICIT = 0x200
    CLOSE = 0x400
    PRESENT = 0x1000
    OMPX_HOLD = 0x2000
    ATTACH = 0x4000
    FALLBACK_NULLIFY = 0x8000
    NON_CONTIGUOUS = 1 << 44


class Dialect(Struct, frozen=True):
    """The conventions that one family of outputs follows."""

    name: str
    section: str = "omp_offloading_entries"
    calls_init: bool = False
    calls_fini: bool = False
    launch_packet: bool = True  # `__tgt_target_kernel`, and not `__tgt_target_teams`.
    hidden_parameters: int = 0
    marks_arguments: bool = True  # Scalars go as literals, and implicit maps carry their bit.
    keeps_inactive_code: bool = True
    keeps_comments: bool = True
    omits_unused_code: bool = False  # It emits nothing for what can never run.
    marks_aggregates: bool = True  # Arrays and structs carry the implicit and private bits too.
    packet_version: int | None = 3
    fixed_device: int | None = None  # The device that it uses in place of the default one.


class Place(Struct, frozen=True):
    file: str
    line: int | None = None
    column: int | None = None


class Origin(Struct, frozen=True):
    """The region that a generated name says it came from."""

    function: str
    line: int


class Entry(Struct, frozen=True):
    """One `__tgt_offload_entry` of a kernel."""

    name: str
    place: Place
    id: str | None  # The variable whose address it holds.
    kernel: str | None  # Its string.
    section: str | None
    size: int | None = 0  # More makes the runtime look for a variable.


class Scalar(Struct, frozen=True):
    """An arithmetic type, as far as it decides what some bytes mean."""

    name: str
    real: bool
    width: int | None  # None for a whole word, from which any integer may be converted.
    signed: bool | None = None  # None where the compiler may choose.


class Parameter(Struct, frozen=True):
    name: str
    pointer: bool | None
    hidden: bool = False  # It looks like the runtime's launch environment.
    variable: str | None = None  # The source's variable that its name suggests.
    read_as: Scalar | None = None  # The type as which the kernel reads a literal's bytes.


class Kernel(Struct, frozen=True):
    name: str
    place: Place
    parameters: tuple[Parameter, ...]
    c_linkage: bool = True
    max_threads: int | None = None  # From `__launch_bounds__`.
    has_mode: bool | None = None  # Whether a symbol beside it tells the runtime how to run it.
    events: tuple[Event, ...] | None = None  # Of its body, and of the functions that it calls.


class Guard(Struct, frozen=True):
    """A branch or a loop that an event is inside."""

    serial: int
    condition: Value | None = None  # None for a loop or a switch.


class Event(Struct, frozen=True, kw_only=True):
    """Something that a host function does. A function lists them in the order of its text."""

    place: Place
    function: str
    guards: tuple[Guard, ...] = ()
    dead: bool = False  # It can never run.
    source_line: int | None = None  # Of its construct, where the output records that.


class EventContext(TypedDict, total=False):
    """The fields that all events share, as keyword arguments."""

    place: Place
    function: str
    guards: tuple[Guard, ...]
    dead: bool
    source_line: int | None


class Dependence(Struct, frozen=True):
    """One element of the list of dependences that libomp gets."""

    address: Value
    flags: int | None


class Call(Event, frozen=True, kw_only=True):
    name: str
    arguments: tuple[Value, ...] = ()
    references: tuple[str, ...] = ()  # The functions whose address it passes.
    dependences: tuple[Dependence, ...] | None = None  # If it passes some, and they can be read.


class Statement(Event, frozen=True, kw_only=True):
    """Code that runs and is more than a call: an assignment, a test, a computed initialiser."""


class Store(Event, frozen=True, kw_only=True):
    """An assignment, an increment or a decrement."""

    address: Value
    value: Value
    local: bool = False  # It changes an automatic variable of its own function.
    volatile: bool = False


class Jump(Event, frozen=True, kw_only=True):
    keyword: str
    lands: int | None = None  # The index of the event that follows it; None leaves the function.


class Argument(Struct, frozen=True):
    """One row of the four arrays."""

    base: Value
    begin: Value
    size: Value
    bits: int
    variable: str | None = None  # The source's variable, where the output names it.


class Arrays(Struct, frozen=True):
    count: int | None
    lengths: dict[str, int | None]  # By each array's role; None if it can't be read.
    arguments: tuple[Argument, ...] | None  # None unless all four can be read, and agree.
    types_place: Place | None = None
    sizes_place: Place | None = None
    misplaced: str | None = None  # An array that is passed in the place of another kind.


class Packet(Struct, frozen=True):
    """What `__tgt_kernel_arguments` holds beside the arrays."""

    version: int | None
    teams: Value
    threads: Value


class Launch(Event, frozen=True, kw_only=True):
    id: str | None
    arrays: Arrays
    teams: Value
    threads: Value
    packet: Packet | None = None
    malformed: bool = False  # The call has the wrong number of arguments, so nothing else is read.
    names_swapped: bool = False  # Its teams come from a variable named for threads, and vice versa.
    device: Value | None = None


class DataCall(Event, frozen=True, kw_only=True):
    action: str  # begin, end or update
    arrays: Arrays
    device: Value
    alone: bool | None = None  # Its block holds only it, as for `enter data` and `exit data`.


class Function(Struct, frozen=True):
    name: str
    place: Place
    parameter_count: int
    events: tuple[Event, ...]


class Comment(Struct, frozen=True):
    text: str  # Its words, without the markers and spacing.
    line: int
    in_directive: bool = False


class Branch(Struct, frozen=True):
    """One arm of a preprocessor conditional."""

    condition: str  # Its directive, after those of the arms before it.
    tokens: tuple[str, ...]
    line: int
    last_line: int
    has_code: bool


class Include(Struct, frozen=True):
    name: str
    line: int


class Pragma(Struct, frozen=True):
    text: str
    line: int


class TextFile(Struct, frozen=True):
    """A generated file as text. Its includes and pragmas are the active ones."""

    name: str
    text: str
    includes: tuple[Include, ...]
    pragmas: tuple[Pragma, ...]
    helper: str  # The header that declares the runtime for it.
    first_use: int | None  # The first line that needs that header.


class Width(Struct, frozen=True):
    """Something that the runtime reads with another number of bytes than it has."""

    place: Place
    subject: str
    needed: int
    given: int


class OffloadModel(Struct, frozen=True, kw_only=True):
    dialect: Dialect
    functions: dict[str, Function]
    entries: tuple[Entry, ...]
    ids: dict[str, Place]  # The variables that are defined to identify kernels.
    repeated_ids: dict[str, Place] = {}  # Where one of them is initialised a second time.
    origins: dict[str, Origin]  # By the name of an id, a kernel or an outlined function.
    kernels: tuple[Kernel, ...] | None
    files: tuple[TextFile, ...] | None = None  # The host file comes first.
    wrong_widths: tuple[Width, ...] = ()
    shows_host_calls: bool = False  # Its events include the lifecycle and worksharing calls.
    shows_outlined: bool = True  # False if a file of outlined functions may be absent.
    # Where the output has debug information: each line that has code, with its file's name.
    emitted_lines: frozenset[tuple[str, int]] | None = None
    shows_offload: bool = True  # False if its entries, launches and data calls were not read.

    def has_code(self, file: str, line: int | None) -> bool:
        return (PurePath(file).name, line) in (self.emitted_lines or ())

    def list_events(self) -> list[Event]:
        return [event for function in self.functions.values() for event in function.events]
