"""What the harness asks for, and the events that answer it. python.go and events.go are the other side."""

from __future__ import annotations

import json
import os

FOLDER = os.path.dirname(os.path.dirname(os.path.abspath(__file__)))

with open(os.path.join(FOLDER, "job.json"), encoding="utf-8") as _file:
    _job = json.load(_file)

ROOT: str = os.path.realpath(_job["root"])
ORIGIN: str = os.path.realpath(_job["origin"])
DIR: str = _job["dir"]
SCRATCH: str = _job["scratch"]
COVER: list[str] = _job["cover"] or []
IN_COPY: bool = ROOT != ORIGIN

# The files and folders to run whole, and the names to run in other files. With neither, everything runs.
FILES: list[str] = _job["files"] or []
TESTS: dict[str, list[str]] = _job["tests"] or {}
NARROWED: bool = bool(FILES or TESTS)

# The number of test sessions around this code. Tests may start a runner themselves, and its results are not the suite's.
DEPTH_VARIABLE = "CHAINGUARD_PYTHON_DEPTH"
depth: int = int(os.environ.get(DEPTH_VARIABLE) or 0)

MAX_MESSAGE = 2000


class _System:
    """Keeps the real functions, because tests replace those of os and json."""

    open = os.open
    write = os.write
    close = os.close
    getpid = os.getpid
    encode = json.JSONEncoder().encode
    flags = os.O_WRONLY | os.O_APPEND | os.O_CREAT


def emit(kind: str, **fields: object) -> None:
    """Writes an event at once, so that a process that is killed, forks or closes its files loses none."""
    try:
        file = _System.open(f"{SCRATCH}/events/{_System.getpid()}.jsonl", _System.flags, 0o600)
        try:
            _System.write(file, (_System.encode({"kind": kind, **fields}) + "\n").encode())
        finally:
            _System.close(file)
    except OSError:
        pass  # a process that outlives the run has nowhere to write


def set_depth(value: int) -> None:
    global depth
    depth = value
    os.environ[DEPTH_VARIABLE] = str(value)


def below(folder: str, real_path: str) -> str | None:
    """Returns the path from the folder, with slashes, or None if it is outside."""
    if real_path == folder:
        return "."
    prefix = folder.rstrip(os.sep) + os.sep
    return real_path[len(prefix) :].replace(os.sep, "/") if real_path.startswith(prefix) else None


def relative(path: object) -> str | None:
    return below(ROOT, os.path.realpath(str(path)))


def is_within(folder: str, path: str) -> bool:
    return folder in (".", path) or path.startswith(folder + "/")


def wants_path(path: str) -> bool:
    """Reports whether a file or folder may hold a test that is asked for."""
    return not NARROWED or any(is_within(path, wanted) or is_within(wanted, path) for wanted in [*FILES, *TESTS])


def select(tests: list[tuple[str, str]]) -> list[bool]:
    """Says which of the tests, each a path and a name, to run. A file that lacks a name that is asked for runs whole."""
    present = set(tests)
    named = {(path, name) for path, names in TESTS.items() for name in names}
    folders = FILES + [path for path, _ in named - present]
    whole = {path for path in {path for path, _ in tests} if any(is_within(folder, path) for folder in folders)}
    return [not NARROWED or test[0] in whole or test in named for test in tests]


def same_content(path: str, other: str) -> bool:
    try:
        with open(path, "rb") as first, open(other, "rb") as second:
            return first.read() == second.read()
    except OSError:
        return False
