"""Makes a run import the source of its own tree, and reports what it really imported."""

from __future__ import annotations

import os
import sys
from _thread import get_ident
from importlib.machinery import ModuleSpec, SourceFileLoader
from importlib.util import cache_from_source, spec_from_file_location
from types import ModuleType

from . import job

TYPE_CHECKING = False  # importing typing would slow the start of every process
if TYPE_CHECKING:
    from collections.abc import Callable, Sequence
    from typing import Any

_waiting: dict[str, Callable[[Any], None]] = {}
_PREFIXES = {os.path.realpath(sys.prefix), os.path.realpath(sys.base_prefix)}


def is_installed(real_path: str) -> bool:
    return "site-packages" in real_path or "dist-packages" in real_path


def source_in(tree: str, real_path: str) -> str | None:
    """Returns a file's path in the tree, unless it is outside or belongs to an environment there."""
    if is_installed(real_path):
        return None
    if any(job.below(tree, prefix) not in (None, ".") and job.below(prefix, real_path) for prefix in _PREFIXES):
        return None
    return job.below(tree, real_path)


def _in_copy(path: str) -> str | None:
    """Returns the place in the copy of a file of the user's tree."""
    relative = source_in(job.ORIGIN, os.path.realpath(path)) if job.IN_COPY and not is_installed(path) else None
    return os.path.normpath(os.path.join(job.ROOT, relative)) if relative else None


class _Finder:
    """Asks the other finders, and so sees the answer of an editable install of any kind."""

    def __init__(self) -> None:
        self.asking: set[tuple[int, str]] = set()

    def find_spec(self, name: str, path: Sequence[str] | None = None, target: ModuleType | None = None) -> ModuleSpec | None:
        # Another finder may ask all the others too.
        question = (get_ident(), name)
        if question in self.asking or not (job.IN_COPY or name in _waiting):
            return None
        self.asking.add(question)
        try:
            later = sys.meta_path[sys.meta_path.index(self) + 1 :] if self in sys.meta_path else sys.meta_path
            spec = next(filter(None, (f.find_spec(name, path, target) for f in later if hasattr(f, "find_spec"))), None)
        finally:
            self.asking.discard(question)
        if spec is None or not spec.has_location or spec.origin is None:
            return spec
        if name in _waiting and isinstance(spec.loader, SourceFileLoader):
            _call_after_loading(spec.loader, _waiting[name])
        moved = _in_copy(spec.origin)
        if moved is None:
            return spec
        if not os.path.exists(moved):
            raise ModuleNotFoundError(f"No module named {name!r}", name=name)
        return spec_from_file_location(name, moved)


def _call_after_loading(loader: Any, callback: Callable[[Any], None]) -> None:
    load = loader.exec_module

    def exec_module(module: ModuleType) -> None:
        load(module)
        callback(module)

    loader.exec_module = exec_module


def after(name: str, callback: Callable[[Any], None]) -> None:
    """Calls back with a module when it is imported. Importing it here would change what the project's code finds."""
    _waiting[name] = callback
    if name in sys.modules:
        callback(sys.modules[name])


def may_be_stale(source: str, compiled: str) -> bool:
    """Python trusts a .pyc whose source has the same size and whole second, which two quick edits can share."""
    if is_installed(source) or not source.startswith(job.ROOT):
        return False
    try:
        status = os.stat(source)
        return job.IN_COPY or max(status.st_mtime_ns, status.st_ctime_ns) >= os.stat(compiled).st_mtime_ns
    except OSError:
        return False


def _ignore_stale_bytecode() -> None:
    cached_code = SourceFileLoader.get_code

    def get_code(self: SourceFileLoader, name: str) -> Any:
        if may_be_stale(str(self.path), cache_from_source(self.path)):
            return self.source_to_code(self.get_data(self.path), self.path)
        return cached_code(self, name)

    SourceFileLoader.get_code = get_code  # type: ignore[method-assign,assignment]


def install() -> None:
    for i, entry in enumerate(sys.path):
        moved = _in_copy(entry) if os.path.isabs(entry) else None
        if moved and os.path.exists(moved):
            sys.path[i] = moved
    sys.meta_path.insert(0, _Finder())
    _ignore_stale_bytecode()


def _loaded_files() -> set[str]:
    files = set()
    for module in list(sys.modules.values()):
        # A lazy module would load itself if it were asked in the usual way.
        file = object.__getattribute__(module, "__dict__").get("__file__") if issubclass(type(module), ModuleType) else None
        if isinstance(file, str):
            files.add(file)
    return files


def _source_folders() -> dict[str, str]:
    """Maps the name of each top-level module and package of the project to the folder that holds it."""
    folders: dict[str, str] = {}
    for base in (job.DIR, "."):
        for folder in (f"{base}/src", f"{base}/lib", base):
            for tree in {job.ROOT, job.ORIGIN}:
                full = os.path.join(tree, folder)
                if not os.path.isdir(full) or os.path.exists(os.path.join(full, "__init__.py")):
                    continue
                for name in os.listdir(full):
                    if name.endswith(".py") or os.path.exists(os.path.join(full, name, "__init__.py")):
                        folders.setdefault(name, folder)
    return folders


def _check_installed(file: str, folders: dict[str, str]) -> None:
    """Reports a module that comes from an install of the project which is not editable, and differs from the tree."""
    inside = file.replace(os.sep, "/").rpartition("-packages/")[2]
    folder = folders.get(inside.partition("/")[0])
    if folder is None or not file.endswith(".py") or os.path.basename(file) == "_version.py":
        return
    source = os.path.normpath(os.path.join(folder, inside))
    is_known = any(os.path.exists(os.path.join(tree, source)) for tree in (job.ROOT, job.ORIGIN))
    if is_known and not job.same_content(file, os.path.join(job.ROOT, source)):
        job.emit("installed", path=source.replace(os.sep, "/"))


def report() -> None:
    if not job.depth:
        return  # this is a launcher, or its sessions have already reported
    folders = _source_folders()
    for file in _loaded_files():
        if is_installed(file):
            _check_installed(file, folders)
            continue
        real = os.path.realpath(file)
        own = source_in(job.ROOT, real)
        if own and file.endswith((".so", ".pyd")):
            job.emit("compiled", path=own)
        elif not own and job.IN_COPY and source_in(job.ORIGIN, real):
            job.emit("leak", path=source_in(job.ORIGIN, real))
