"""What a directive needs of a compiler: an OpenMP version, and named features.

A feature is a directive's name or one of its leaves (`tile`, `target data`), or a clause written
with parentheses (`detach()`).
"""

from __future__ import annotations

from layers.source.directives import Directive

_INTRODUCED = {
    "4.0": "simd,target,teams,distribute,target data,target update,taskgroup,cancel",
    "4.5": "taskloop,target enter data,target exit data",
    "5.0": "loop,scan,metadirective,requires,depobj,allocate,declare variant,declare mapper",
    "5.1": "tile,unroll,masked,scope,interop,dispatch,assume,assumes,error,nothing",
    "6.0": "taskgraph,interchange,reverse,fuse,split,stripe,workdistribute,groupprivate",
}


def list_features(directive: Directive) -> set[str]:
    return {directive.name, *directive.leaves, *(f"{c.name}()" for c in directive.clauses)}


def find_version(directive: Directive) -> str:
    """The first OpenMP version that has all of this directive."""
    features = list_features(directive)
    needed = (version for version, names in _INTRODUCED.items() if features & {*names.split(",")})
    return max(needed, default="3.0")
