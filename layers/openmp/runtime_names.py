"""The names that `omp.h` has gained since OpenMP 4.5, and that an older one therefore lacks."""

from __future__ import annotations

import re

_ADDED = (
    # Types.
    r"(allocator|memspace|event)_handle_t|alloctrait(_key|_value|_val)?_t|u?intptr_t|depend_t",
    r"(pause_resource|sync_hint|control_tool(_result)?|impex|interop(_fr|_property|_rc)?)_t",
    # Constants.
    r"(atk|atv|ifr|ipr|irc|sync_hint|control_tool)_\w+|\w+_mem_(alloc|space)|null_allocator",
    r"pause_(soft|hard|stop_tool)|(initial|invalid|default)_device|interop_none|sched_monotonic",
    r"not_impex|import|export|impex|unassigned_thread",
    # Routines.
    r"(aligned_)?c?alloc|realloc|free|(init|destroy|[gs]et_default)_allocator|control_tool",
    r"[gs]et_affinity_format|(display|capture)_affinity|display_env|fulfill_event",
    r"pause_resource(_all)?|get_(device_num|supported_active_levels|mapped_ptr|submemspace)",
    r"set_(device_)?num_teams|get_max_teams|[gs]et_(device_)?teams_thread_limit",
    r"get_(num_interop_properties|interop_(int|ptr|str|name|type_desc|rc_desc))",
    r"target_(is_accessible|memcpy(_rect)?_async|memset(_async)?)|in_explicit_task",
    r"get_(device_from_uid|uid_from_device|device_num_teams|max_progress_width)",
    r"get_devices?(_and_host|_all)?_(allocator|memspace)|get_memspace_(num_resources|pagesize)",
    r"(ancestor_)?is_free_agent|(init|destroy)_mempartition(er)?|mempartition(er)?_\w+",
)
NEWER_RUNTIME_NAME = re.compile(rf"\bomp_(?:{'|'.join(_ADDED)})\b")
