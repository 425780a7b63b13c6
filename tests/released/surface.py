"""Print the public surface of the installed layers as JSON. `surface.json` is the release's."""

import enum
import importlib
import inspect
import json

import click

import layers
from layers.cli import main

MODULES = [
    "layer",
    *(f"evidence.{name}" for name in "facts generated offload reprints tree values".split()),
]


def list_parameters(function):
    """The name and kind of each parameter, and whether it has a default."""
    if fields := getattr(function, "__struct_fields__", None):
        required = len(fields) - len(function.__struct_defaults__)
        kinds = dict.fromkeys(function.__match_args__, "POSITIONAL_OR_KEYWORD")
        return [
            [name, kinds.get(name, "KEYWORD_ONLY"), n >= required] for n, name in enumerate(fields)
        ]
    try:
        parameters = inspect.signature(function).parameters.values()
    except ValueError:  # An exception without a constructor of its own.
        return []
    return [[p.name, p.kind.name, p.default is not p.empty] for p in parameters]


def describe_object(name, value):
    if isinstance(value, enum.EnumMeta):
        return {f"{name}.{member.name}": None for member in value}
    found = {name: list_parameters(value)}
    own = (base for base in getattr(value, "__mro__", ()) if base.__module__.startswith("layers"))
    for member in {member for base in own for member in vars(base) if not member.startswith("_")}:
        part = getattr(value, member)
        found[f"{name}.{member}"] = list_parameters(part) if inspect.isfunction(part) else None
    return found


def describe_command(name, command):
    found = dict.fromkeys(
        [name, *(f"{name} {o}" for p in command.params for o in p.opts if o[0] == "-")]
    )
    if isinstance(command, click.Group):
        for word in command.list_commands(None):
            found |= describe_command(f"{name} {word}", command.get_command(None, word))
    return found


def describe_surface(*, with_imported_names):
    found = describe_command("layers", main)
    for name in layers.__all__:
        found |= describe_object(f"layers.{name}", getattr(layers, name))
    for name in MODULES:
        module = importlib.import_module(f"layers.{name}")
        for key, value in vars(module).items():
            home = getattr(value, "__module__", "") or ""
            is_wanted = (
                home.startswith("layers") if with_imported_names else home == module.__name__
            )
            if is_wanted and callable(value) and not key.startswith("_"):
                found |= describe_object(f"{module.__name__}.{key}", value)
    return found


if __name__ == "__main__":
    surface = sorted(describe_surface(with_imported_names=False).items())
    print("{\n" + ",\n".join(f"{json.dumps(k)}: {json.dumps(v)}" for k, v in surface) + "\n}")
