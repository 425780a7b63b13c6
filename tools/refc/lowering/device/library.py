"""Name the functions of the C library and of the OpenMP API that the device has."""

from __future__ import annotations

from refc.tree import Symbol

_MATHEMATICS = """acos acosh asin asinh atan atan2 atanh cbrt ceil copysign cos cosh erf erfc exp
exp10 exp2 expm1 fabs fdim floor fma fmax fmin fmod frexp hypot ilogb j0 j1 jn ldexp lgamma llrint
llround log log10 log1p log2 logb lrint lround modf nan nearbyint nextafter pow remainder remquo
rint round scalbln scalbn sin sincos sinh sqrt tan tanh tgamma trunc y0 y1 yn"""


def _add_float_versions(*names: str) -> frozenset[str]:
    return frozenset(name + suffix for name in names for suffix in ("", "f"))


_MATH_FUNCTIONS = _add_float_versions(*_MATHEMATICS.split()) | {"abs", "labs", "llabs"}

# Functions that store nothing through their arguments, and print nothing.
PURE = _MATH_FUNCTIONS - _add_float_versions("frexp", "modf", "remquo", "sincos")

# Functions that take a few instructions.
LIGHT = _add_float_versions("fabs", "fmin", "fmax", "floor", "ceil", "fma") | {
    "abs",
    "labs",
    "sqrtf",
}

# The device's name of each function of the C library.
FUNCTIONS = {
    name: name for name in (*_MATH_FUNCTIONS, "printf", "malloc", "free", "memcpy", "memset")
}
FUNCTIONS |= {name: f"rex_{name}" for name in ("strcmp", "strncmp", "strlen", "strcpy", "strrchr")}
FUNCTIONS |= {name: f"rex_{name}" for name in ("memcmp", "calloc", "puts", "putchar", "abort")}
FUNCTIONS |= {"__assert_fail": "rex_assert_fail"}

# In these templates, `{0}` is the first argument, and `{here}` the thread's `rex_context`.
BUILT_INS = {
    **dict.fromkeys(("__builtin_inf", "__builtin_huge_val"), "((double)INFINITY)"),
    **dict.fromkeys(("__builtin_inff", "__builtin_huge_valf"), "INFINITY"),
    **{
        f"__builtin_{name}{end}": f"{name}{end}(({real})({{0}}))"
        for name in ("fabs", "sqrt", "floor", "ceil", "exp", "log", "sin", "cos")
        for end, real in (("", "double"), ("f", "float"))
    },
    "__builtin_nan": "((double)NAN)",
    "__builtin_nanf": "NAN",
    "__builtin_isnan": "rex_is_nan({0})",
    "__builtin_isinf": "rex_infinite_sign({0})",
    "__builtin_isinf_sign": "rex_infinite_sign({0})",
    "__builtin_isfinite": "rex_is_finite({0})",
    "__builtin_signbit": "(copysign(1.0, (double)({0})) < 0)",
    "__builtin_isgreater": "(({0}) > ({1}))",
    "__builtin_isless": "(({0}) < ({1}))",
    "__builtin_expect": "((long)({0}))",
    "__builtin_popcount": "__popc({0})",
    **dict.fromkeys(("__builtin_popcountl", "__builtin_popcountll"), "__popcll({0})"),
    "__builtin_clz": "__clz({0})",
    "__builtin_abort": "rex_abort()",
    "__builtin_trap": "rex_abort()",
    "__builtin_unreachable": "rex_abort()",
}

_ALWAYS_ZERO = ("is_initial_device", "get_dynamic", "get_nested", "get_cancellation")
OPENMP_API = {
    **{f"omp_{name}": "0" for name in _ALWAYS_ZERO},
    **dict.fromkeys(("omp_get_max_active_levels", "omp_get_supported_active_levels"), "1"),
    **dict.fromkeys(("omp_set_dynamic", "omp_set_nested"), "((void)({0}))"),
    "omp_set_max_active_levels": "((void)({0}))",
    "omp_get_thread_num": "{here}.thread",
    "omp_get_num_threads": "{here}.threads",
    "omp_get_max_threads": "{here}.next_threads",
    "omp_set_num_threads": "((void)({here}.next_threads = {0}))",
    "omp_get_thread_limit": "{here}.thread_limit",
    "omp_get_level": "{here}.level",
    "omp_get_active_level": "(int)({here}.active_level > 0)",
    "omp_in_parallel": "(int)({here}.active_level > 0)",
    "omp_get_team_size": "rex_get_team_size({here}, {0})",
    "omp_get_ancestor_thread_num": "rex_get_ancestor_thread_num({here}, {0})",
    "omp_get_device_num": "{here}.device",
    "omp_get_team_num": "((int)blockIdx.x)",
    "omp_get_num_teams": "((int)gridDim.x)",
    "omp_get_num_procs": "((int)blockDim.x)",
    "omp_alloc": "((void)({1}), malloc({0}))",
    "omp_calloc": "((void)({2}), rex_calloc({0}, {1}))",
    "omp_free": "((void)({1}), free((void *)({0})))",
    "omp_init_lock": "((void)(*({0}) = rex_lock()))",
    "omp_destroy_lock": "((void)({0}))",
    "omp_set_lock": "rex_acquire({0})",
    "omp_unset_lock": "rex_release({0})",
    "omp_test_lock": "((int)rex_try_acquire({0}))",
}
LOCKING = frozenset({"omp_set_lock", "omp_test_lock"})


def is_library_function(symbol: Symbol) -> bool:
    if symbol.kind != "function" or symbol.definition:
        return False
    return symbol.is_system or symbol.name in FUNCTIONS or symbol.name.startswith("omp_")
