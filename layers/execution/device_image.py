"""Compile CUDA files, unchanged, into a shared object that libomptarget's host device loads.

The runtime calls a kernel's symbol once. So each kernel's own symbol is renamed, and an entry
takes its name that walks the launch grid (`shim/grid.c`).
"""

from __future__ import annotations

import re
from collections.abc import Sequence
from pathlib import Path

from layers.execution.artifacts import SHIM_FOLDER, compile_support
from layers.execution.executable import IMAGE_NAME, Builder
from layers.execution.observer import OBSERVER_LIBRARY

_LITERAL = r""""(?:\\.|[^"\\\n])*"|'(?:\\.|[^'\\\n])*\'"""
_KERNEL = re.compile(rf"{_LITERAL}|\b__global__\b(?P<head>[^;{{]*)(?P<end>[;{{])")
_NOT_A_NAME = re.compile(r"(?m)^#.*|__attribute__\s*\(\((?:[^()]|\([^()]*\))*\)\)")
_DYNAMIC_SHARED = re.compile(r"\b(?:extern\s+__shared__|__shared__\s+extern)\b([^;\[]*\[\s*\])")
_KEYWORD = re.compile(rf"{_LITERAL}|\b(?P<word>__global__|__shared__|__noinline__)\b(?!\s*\))")
_SPELLINGS = {
    "__global__": "",
    "__shared__": "thread_local",
    "__noinline__": "__attribute__((noinline))",
}
_DYNAMIC_SHARED_MEMORY = """
alignas(16) __attribute__((weak)) thread_local char layers_dynamic_shared[48 << 10];
"""
# The pragma renames only what is `extern "C"`, so a mangled kernel stays unreachable, as on a GPU.
_RENAME = "#pragma redefine_extname {name} layers_kernel_{name}\n"
_ENTRY = """
extern "C" decltype({name}) layers_kernel_{name};
extern "C" void layers_entry_{name}(void *, ...) asm("{name}");
void layers_entry_{name}(void *first, ...) {{
  va_list rest;
  __builtin_va_start(rest, first);
  layers_shim::enter("{name}", layers_kernel_{name}, first, rest);
  __builtin_va_end(rest);
}}
"""
_LANGUAGE = ("-std=gnu++17", "-fPIC", "-w")
_SHIM = (f"-I{SHIM_FOLDER}", "-include", str(SHIM_FOLDER / "cuda_shim.h"))
_DIALECT = ("-fno-exceptions", "-fno-strict-aliasing", "-Wno-c++11-narrowing", "-Wno-register")
# Past the driver, which would link ThreadSanitizer's runtime in place of grid.c's hooks.
_HOOKS = (
    *("-Xclang", "-fsanitize=thread"),
    *("-mllvm", "-tsan-instrument-func-entry-exit=0"),
    *("-mllvm", "-tsan-instrument-atomics=0"),
    *("-mllvm", "-tsan-instrument-memintrinsics=0"),
)


def compile_device_file(
    builder: Builder, source: Path, output: Path, flags: Sequence[str], *, interleave: bool
) -> None:
    """Compile one `.cu` file to an object. `interleave` lets the grid interrupt its threads."""
    text = builder.run("-E", "-x", "c++", *_LANGUAGE, *flags, *_SHIM, source).stdout
    adapted = output.with_suffix(".ii")
    adapted.write_bytes(adapt_to_host(text.decode("latin-1")).encode("latin-1"))
    options = [flag for flag in flags if re.match("-O|-g|-f(?!openmp)", flag)]
    hooks = _HOOKS if interleave else ()
    builder.run("-c", *_LANGUAGE, *_DIALECT, *options, *hooks, adapted, "-o", output)


def adapt_to_host(text: str) -> str:
    """Give preprocessed CUDA its kernels' entries, and a meaning to the keywords that remain."""
    names = []
    for match in _KERNEL.finditer(text):
        name = match["end"] == "{" and re.search(r"(\w+)\s*\(", _NOT_A_NAME.sub("", match["head"]))
        if name:
            names.append(name[1])
    text, uses_dynamic = _DYNAMIC_SHARED.subn(
        r'extern __thread \1 asm("layers_dynamic_shared")', text
    )
    return "".join(
        [
            *(_RENAME.format(name=name) for name in names),
            _DYNAMIC_SHARED_MEMORY if uses_dynamic else "",
            _KEYWORD.sub(lambda match: _SPELLINGS.get(match["word"], match[0]), text),
            *(_ENTRY.format(name=name) for name in names),
        ]
    )


def spell_adaptation() -> str:
    """A shell function that does what `adapt_to_host` does, for a script that runs without us."""
    dynamic = (
        r's/\bextern +__shared__([^;[]*\[ *\])/extern __thread \1 asm("layers_dynamic_shared")/'
    )
    words = (rf"s/\b{old}\b([^)]|$)/{new}\1/g" for old, new in _SPELLINGS.items())
    rename, entry = (form.format(name="$name").replace('"', '\\"') for form in (_RENAME, _ENTRY))
    return rf"""# Fit a preprocessed CUDA file to the host device.
adapt_to_host() {{
  names=$(grep -v '^#' "$1" | tr '\n' ' ' | grep -oE '__global__[^;{{]*\{{' |
    sed -E 's/__attribute__ *\(\(([^()]|\([^()]*\))*\)\)//g; s/ *\(.*//; s/.*\W//')
  for name in $names; do echo "{rename.strip()}"; done
  echo "{_DYNAMIC_SHARED_MEMORY.strip()}"
  sed -E '{"; ".join([dynamic, *words])}' "$1"
  for name in $names; do echo "{entry}"; done
}}
"""


def link_image(builder: Builder, objects: Sequence[Path]) -> Path:
    """Link the image. Like a device link, this refuses a function that only the host has."""
    grid = compile_support(SHIM_FOLDER / "grid.c", builder.folder / "grid.o", "-c")
    image = builder.folder / IMAGE_NAME
    libraries = (builder.folder / OBSERVER_LIBRARY, "-Wl,--as-needed", "-lstdc++", "-lm")
    builder.run("-shared", "-Wl,-z,defs,-Bsymbolic", *objects, grid, *libraries, "-o", image)
    return image
