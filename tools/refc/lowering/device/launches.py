"""Write the host's code for a target region: its id and entry, and the launch block."""

from __future__ import annotations

from refc.frontend import types
from refc.lowering.c_text import join_lines, write_block, write_call, write_under
from refc.lowering.context import Context
from refc.lowering.device.aliases import Separation, find_separation
from refc.lowering.device.arguments import Arguments, KernelArgument
from refc.lowering.device.cuda_file import CudaFile, define_entry
from refc.lowering.device.data import spell_device
from refc.lowering.device.geometry import WIDEST_BLOCK, Geometry, plan_geometry
from refc.lowering.device.kernels import Kernel
from refc.lowering.device.maps import declare_arrays
from refc.lowering.device.regions import Region
from refc.lowering.host.fallback import run_on_host
from refc.tree import Leaf

_PACKET = (
    "struct __tgt_kernel_arguments __kernel_args = {3, __arg_num, __args_base, __args, "
    "__arg_sizes, __arg_types, 0, 0, __rex_tripcount, 0, {_num_blocks_, 1, 1}, "
    "{_threads_per_block_, 1, 1}, 0};"
)
_LAUNCH = ("__device_id", "_num_blocks_", "_threads_per_block_", "__host_ptr", "&__kernel_args")


def lower_target(leaf: Leaf, context: Context, file: CudaFile) -> str:
    prefix = context.output.name_region(leaf)
    launch = _write_launch(prefix, Region(leaf), context, file)
    context.output.top += [
        f"char {prefix}id__ = 0;",
        define_entry(f"{prefix}omp_offload_entry__", f"{prefix}id__", f"{prefix}kernel__"),
    ]
    device = f"int64_t __device_id = {spell_device(leaf, context)};"
    condition = context.spell_clause(leaf, "if")
    if condition or leaf.find("device") or file.may_change_default_device:
        test = " && ".join(filter(None, (condition, "rex_is_device(__device_id)")))
        on_host = write_under("else", run_on_host(leaf, context))
        return write_block(device, f"{write_under(f'if ({test})', launch)} {on_host}")
    body = leaf.construct.body
    assert body
    return write_block(device, launch, context.salvage(body.first + 1, body.last))


def _write_launch(prefix: str, region: Region, context: Context, file: CudaFile) -> str:
    geometry = plan_geometry(region, context)
    arguments = Arguments(region, context, file)
    arguments.collect()
    kernel = Kernel(f"{prefix}kernel__", region, arguments, geometry.threads.most)
    _pass_control_variables(kernel, geometry)
    kernel.separation = separation = find_separation(region, arguments)
    if separation and separation.needs_check:
        kernel.disjoint = arguments.add_value(
            "__rex_disjoint", _spell_alias_check(separation, arguments), types.INT
        )
    file.add_kernel(kernel.write(file))
    return join_lines(
        geometry.declare(),
        f"void *__host_ptr = (void *)&{prefix}id__;",
        arguments.set_up,
        declare_arrays(arguments.rows),
        _PACKET,
        write_call("__tgt_target_kernel", *_LAUNCH),
    )


def _pass_control_variables(kernel: Kernel, geometry: Geometry) -> None:
    """Pass the thread limit and the device's number, if the kernel may ask for them."""
    if geometry.thread_limit and kernel.region.may_call("omp_get_thread_limit"):
        limit = f"rex_min(__rex_thread_limit, {WIDEST_BLOCK})"
        kernel.thread_limit = kernel.arguments.add_value("__rex_limit", limit, types.INT)
    if kernel.region.may_call("omp_get_device_num"):
        number = "rex_resolve_device(__device_id)"
        kernel.device = kernel.arguments.add_value("__rex_device", number, types.INT)


def _spell_alias_check(separation: Separation, arguments: Arguments) -> str:
    """Spell the call that tells whether the kernel's pointers are apart."""

    def describe(argument: KernelArgument) -> str:
        row = argument.rows[0]
        role = "REX_UNUSED" if argument not in separation.pointers else "REX_READ"
        role = "REX_WRITTEN" if argument in separation.written else role
        return f"{{(const void *)({row.begin}), (int64_t)({row.size}), {role}}}"

    mapped = [describe(argument) for argument in arguments.listed if argument.is_translated]
    return (
        f"rex_are_disjoint(__device_id, {len(mapped)}, (struct rex_range[]){{{', '.join(mapped)}}})"
    )
