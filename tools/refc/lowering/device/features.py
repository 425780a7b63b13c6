"""What offload lowering declines. docs/refc-offload.md repeats this list."""

FEATURES: dict[str, str] = {
    "device type": "a type that CUDA lacks or lays out differently, such as long double",
    "device expression": "C with no CUDA counterpart, such as _Generic or inline assembly",
    "device call": "a library function that the device lacks, or a variadic function",
    "device variable": "a global that a device function uses without declare target",
    "device construct": "a directive that can't run in a kernel, such as scan or a nested target",
    "device clause": "a clause or modifier that offload lowering lacks, such as an iterator",
    "device list item": "a list item that is no variable, member, element or section",
    "declare mapper": "user-defined mappers",
}
