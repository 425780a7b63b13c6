"""Write the host's code for `target data`, `enter data`, `exit data` and `update`."""

from __future__ import annotations

from refc.diagnostics import make_unsupported
from refc.frontend import types
from refc.frontend.expressions import evaluate
from refc.lowering.c_text import join_lines, write_block, write_call, write_under
from refc.lowering.context import Context
from refc.lowering.device.cuda_file import CudaFile
from refc.lowering.device.items import Storage, read_item
from refc.lowering.device.maps import Bits, Row, declare_arrays, group_maps, list_rows, read_bits
from refc.tree import Leaf, Symbol

_DEFAULT_DEVICE = "-1"


def spell_device(leaf: Leaf, context: Context) -> str:
    clause = leaf.find("device")
    if clause is None:
        return _DEFAULT_DEVICE
    if clause.find_word("device-modifier") == "ancestor":
        raise make_unsupported(
            "device clause", "a device can't offload to its ancestor", leaf.token
        )
    assert clause.expression
    value = leaf.construct.bind(clause.expression)
    number, text = evaluate(value), context.spell_operand(value)
    return text if number is not None and number >= 0 else f"rex_choose_device({text})"


def _call_runtime(action: str) -> str:
    arrays = ("__arg_num", "__args_base", "__args", "__arg_sizes", "__arg_types")
    return write_call(f"__tgt_target_data_{action}", "__device_id", *arrays)


def _list_mapped_rows(leaf: Leaf, context: Context, file: CudaFile) -> list[Row]:
    rows = []
    for symbol, maps in group_maps(leaf, context).items():
        address, link = f"&{context.access(symbol)}", file.find_link(symbol)
        # Sections of one array are mappings of their own, which other directives may end apart.
        sections = (storage for storage, _ in maps if storage.dimensions and not storage.is_member)
        begins = {s.begin for s in sections if len(s.pointers) == (1 if s.starts_at_pointer else 0)}
        for group in [[found] for found in maps] if len(begins) == len(maps) else [maps]:
            rows += list_rows(symbol, group, address, link)
    return rows


def _write_standalone(leaf: Leaf, context: Context, rows: list[Row], action: str) -> str:
    device = f"int64_t __device_id = {spell_device(leaf, context)};"
    code = join_lines(device, declare_arrays(rows), action)
    condition = context.spell_clause(leaf, "if")
    return write_block(write_under(f"if ({condition})", code) if condition else code)


def lower_enter_or_exit(leaf: Leaf, context: Context, file: CudaFile) -> str:
    action = _call_runtime("begin" if leaf.name == "target enter data" else "end")
    return _write_standalone(leaf, context, _list_mapped_rows(leaf, context, file), action)


def lower_update(leaf: Leaf, context: Context) -> str:
    moves = [
        (read_item(item, leaf, context), read_bits(clause.name, clause, leaf))
        for clause in leaf.clauses
        if clause.name in ("to", "from")
        for item in clause.items
    ]
    rows = [Row(_find_base(s, context), s.begin, s.size, bits) for s, bits in moves]
    action = _call_runtime("update")
    if not all(storage.is_surely_contiguous for storage, _ in moves):
        sections = [_describe_section(storage) for storage, _ in moves]
        in_one_piece = " && ".join(f"rex_is_contiguous({section})" for section in sections)
        in_pieces = (
            write_call(
                "rex_update_pieces", "__device_id", f"__args[{n}]", f"__arg_types[{n}]", section
            )
            for n, section in enumerate(sections)
        )
        action = f"{write_under(f'if ({in_one_piece})', action)} {write_under('else', in_pieces)}"
    return _write_standalone(leaf, context, rows, action)


def _find_base(storage: Storage, context: Context) -> str:
    return storage.pointers[-1] if storage.pointers else f"&{context.access(storage.symbol)}"


def _describe_section(storage: Storage) -> str:
    parts = [f"{{(int64_t){part.length}, (int64_t)({part.step})}}" for part in storage.dimensions]
    listed = f"(struct rex_axis[]){{{', '.join(parts)}}}" if parts else "0"
    return f"sizeof({storage.first}), {len(parts)}, {listed}"


def lower_data_region(leaf: Leaf, context: Context, file: CudaFile) -> str:
    if leaf.find("depend"):
        raise make_unsupported("device clause", "a data region can't have dependences", leaf.token)
    rows = _list_mapped_rows(leaf, context, file)
    names: dict[Symbol, str] = {}
    translated = []
    for clause in (*leaf.find_all("use_device_ptr"), *leaf.find_all("use_device_addr")):
        for item in clause.items:
            storage = read_item(item, leaf, context)
            symbol, name = storage.symbol, context.make_name(f"device_{storage.symbol.name}")
            is_pointer = types.is_pointer(symbol.type)
            by_value = is_pointer and (clause.name == "use_device_ptr" or not storage.is_variable)
            base = f"{'' if by_value else '&'}{context.access(symbol)}"
            declared = context.declare_like(symbol, name, pointer=not by_value)
            # What isn't mapped is taken to be the device's already. libomptarget 19 gives null.
            found = f"__args_base[{len(rows)}]"
            translated.append(f"{declared} = {found} ? {found} : (void *){base};")
            names[symbol] = name if by_value else f"(*{name})"
            rows.append(
                Row(base, base if storage.is_variable else storage.begin, "0", Bits.RETURN_PARAM)
            )
    device, condition = spell_device(leaf, context), context.spell_clause(leaf, "if")
    if device == _DEFAULT_DEVICE and file.may_change_default_device:
        device = f"rex_resolve_device({device})"  # The end must go where the begin went.
    if condition:
        device = f"__rex_offloads ? {device} : rex_host_device()"
    return write_block(
        f"int __rex_offloads = !!{condition};" if condition else "",
        f"int64_t __device_id = {device};",
        declare_arrays(rows, "__rex_offloads" if condition else ""),
        _call_runtime("begin"),
        translated,
        context.bind(names).lower_inner(leaf) or ";",
        _call_runtime("end"),
    )
