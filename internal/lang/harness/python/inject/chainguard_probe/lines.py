"""Records the first run of each line of the files whose coverage is wanted."""

from __future__ import annotations

import os
import sys
from types import CodeType, FrameType

from . import imports, job

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Callable
    from typing import Any

_NAMES = {path.rpartition("/")[2] for path in job.COVER}
_covered: dict[str, str | None] = {}

# Tracers are found by id, because hashing code is slow. The code is kept so that no other gets its id.
_line_tracers: dict[int, Callable[..., Any] | None] = {}
_known_code: list[CodeType] = []
_uses_settrace = False


def _find_covered(filename: str) -> str | None:
    name = filename.replace("\\", "/").rpartition("/")[2]
    # A link may have another name than its target.
    if name not in _NAMES and (imports.is_installed(filename) or not os.path.islink(filename)):
        return None
    real = os.path.realpath(filename)
    own = imports.source_in(job.ROOT, real)
    if own:
        return own if own in job.COVER else None
    # tox installs the project, and some tests copy a script before they run it.
    twins = [path for path in job.COVER if path.rpartition("/")[2] == name and job.same_content(real, os.path.join(job.ROOT, path))]
    return max(twins, key=lambda path: len(os.path.commonprefix([path[::-1], real[::-1]])), default=None)


def _covered_path(filename: str) -> str | None:
    if filename not in _covered:
        try:
            _covered[filename] = _find_covered(filename)
        except Exception:  # a test has replaced part of os, and must not fail for it
            _covered[filename] = None
            if filename.replace("\\", "/").rpartition("/")[2] in _NAMES:
                job.emit("untraced", message="a test replaced the functions of the file system")
    return _covered[filename]


def _monitor(monitoring: Any, tool: int) -> None:
    def on_start(code: CodeType, offset: int) -> object:
        if _covered_path(code.co_filename):
            monitoring.set_local_events(tool, code, monitoring.events.LINE)
        return monitoring.DISABLE

    def on_line(code: CodeType, line: int) -> object:
        job.emit("line", path=_covered_path(code.co_filename), line=line)
        return monitoring.DISABLE

    monitoring.use_tool_id(tool, "chainguard")
    monitoring.register_callback(tool, monitoring.events.PY_START, on_start)
    monitoring.register_callback(tool, monitoring.events.LINE, on_line)
    monitoring.set_events(tool, monitoring.events.PY_START)


def _line_tracer(path: str, code: CodeType) -> Callable[..., Any]:
    """Returns a tracer that retires when every line of the code has run, so that a hot loop soon runs untraced."""
    seen: set[int] = set()
    # A function's first line runs where it is defined. Before 3.10 the lines are not listed, and no tracer retires.
    first = None if code.co_name == "<module>" else code.co_firstlineno
    waiting = {line for _, _, line in code.co_lines() if line and line != first} if hasattr(code, "co_lines") else {0}

    def trace_line(frame: FrameType, event: str, argument: object) -> Callable[..., Any]:
        if frame.f_lineno not in seen and event == "line":
            seen.add(frame.f_lineno)
            waiting.discard(frame.f_lineno)
            job.emit("line", path=path, line=frame.f_lineno)
        if not waiting:
            _line_tracers[id(code)] = None
            frame.f_trace_lines = False
        return trace_line

    return trace_line


def _trace_call(frame: FrameType, event: str, argument: object, covered: dict[str, str | None] = _covered) -> Any:
    code = frame.f_code
    try:
        return covered[code.co_filename] and _line_tracers[id(code)]
    except KeyError:
        path = _covered_path(code.co_filename)
        if path is None:
            return None
        _known_code.append(code)
        return _line_tracers.setdefault(id(code), _line_tracer(path, code))


def _report_lost_tracer() -> None:
    global _uses_settrace
    if _uses_settrace:
        _uses_settrace = False
        job.emit("displaced")


def _trace() -> None:
    global _uses_settrace
    _uses_settrace = True
    settrace = sys.settrace

    def watched_settrace(function: Any) -> None:
        if function is not _trace_call:
            _report_lost_tracer()
        settrace(function)

    imports.after("threading", lambda threading: threading.settrace(_trace_call))
    sys.settrace = watched_settrace
    settrace(_trace_call)


def check_tracer() -> None:
    """A tracer in C replaces ours without a call that we see, and a RecursionError removes it."""
    if sys.gettrace() is not _trace_call:
        _report_lost_tracer()


def install() -> None:
    if not job.COVER:
        return
    monitoring = getattr(sys, "monitoring", None)
    # The other numbers are reserved for debuggers, coverage.py, profilers and optimizers.
    free = [tool for tool in (4, 3) if monitoring and monitoring.get_tool(tool) is None]
    if free:
        _monitor(monitoring, free[0])
    else:
        _trace()
