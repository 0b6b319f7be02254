"""Print the rows of a table for one standard module, or briefly for all of them."""

from __future__ import annotations

import abc
import dis
import importlib
import pkgutil
import sys
import types
import warnings

OPEN = 1
# Importing these starts a program, a browser or a test suite.
NEVER_IMPORT = {"__main__", "antigravity", "idlelib", "test", "this", "turtledemo"}
# Instances of these take any attribute.
HOLDERS = {"Namespace", "NewType", "SimpleNamespace", "_local", "function", "module", "super", "type"}
REFLECTION = {"__dict__", "setattr", "vars"}
# The site module adds these, and Windows the last.
LATE_BUILTINS = ["copyright", "credits", "exit", "help", "license", "quit", "WindowsError"]


def row(owner: str, name: str, kind: str, flags: int = 0, value: str = "") -> None:
    print(f"{owner}\t{name}\t{kind}\t{flags or ''}\t\t\t\t{value}".rstrip("\t"))


def describe_class(owner: str, name: str, cls: type) -> None:
    members = set(dir(cls))
    is_open = "__getattr__" in members or not (type(cls) is type or isinstance(cls, abc.ABCMeta))
    for ancestor in cls.__mro__:
        is_open = is_open or ancestor.__name__ in HOLDERS
        for member in vars(ancestor).values():
            if isinstance(member, types.FunctionType):
                is_open = is_open or not REFLECTION.isdisjoint(member.__code__.co_names)
                members.update(i.argval for i in dis.get_instructions(member) if i.opname == "STORE_ATTR")
    row(owner, name, "class", OPEN if is_open else 0)
    for member in members:
        if not member.startswith("__") or member == "__get__":
            row(f"{owner}{name}/", member, "method")


def load(name: str) -> types.ModuleType | None:
    if not NEVER_IMPORT.isdisjoint(name.split(".")):
        return None
    try:
        return importlib.import_module(name)
    except Exception:  # it belongs to another platform
        return None


def lazy_names(module: types.ModuleType) -> list[str]:
    """List what a module's __getattr__ may answer for: the names in it and in the tables it reads."""
    getter = vars(module).get("__getattr__")
    if not isinstance(getter, types.FunctionType):
        return []
    names: list[object] = []
    for value in [*getter.__code__.co_consts, *map(getter.__globals__.get, getter.__code__.co_names)]:
        names.extend(value if isinstance(value, (tuple, list, set, frozenset, dict)) else [value])
    return [name for name in names if isinstance(name, str) and name.isidentifier()]


def describe_module(name: str, with_classes: bool) -> None:
    module = load(name)
    row("/", name, "module", OPEN if module is None else 0)
    if module is None:
        return
    owner, members = f"/{name}/", dict(vars(module))
    members = {**dict.fromkeys(lazy_names(module)), **members}
    if name == "builtins":
        members.update(dict.fromkeys(LATE_BUILTINS))
    for child in pkgutil.iter_modules(members.get("__path__", [])):
        if child.name not in members:
            row(owner, child.name, "import", value=f"@{name}.{child.name}")
    for key, value in members.items():
        if key.startswith("__") and key.endswith("__"):
            continue
        if isinstance(value, types.ModuleType):
            row(owner, key, "import", value=f"@{value.__name__}")
        elif isinstance(value, type) and with_classes:
            describe_class(owner, key, value)
        else:
            row(owner, key, "function" if callable(value) else "variable")


def main() -> None:
    warnings.simplefilter("ignore")
    if len(sys.argv) > 1:
        describe_module(sys.argv[1], with_classes=True)
        return
    for name in sorted(sys.stdlib_module_names):
        if not name.startswith("_"):
            describe_module(name, with_classes=name == "builtins")


main()
