"""Narrows and records a run of unittest, under any runner that calls a suite, such as Django's."""

from __future__ import annotations

import functools
import os
import re
import sys
import traceback
from collections.abc import Callable, Iterator
from typing import Any

from . import job
from .session import Session

_STATUSES = {
    "startTest": "started",
    "addSuccess": "passed",
    "addFailure": "failed",
    "addError": "failed",
    "addUnexpectedSuccess": "failed",
    "addSkip": "skipped",
    "addExpectedFailure": "skipped",
}


def _members(suite: Any) -> list[Any] | None:
    """Returns the list that a suite runs, or None for a test. Django's parallel suite has its own."""
    return getattr(suite, "subsuites", getattr(suite, "_tests", None)) if hasattr(type(suite), "addTest") else None


def _tests(suite: Any) -> Iterator[Any]:
    members = _members(suite)
    if members is None:
        yield suite
    for member in filter(None, members or []):
        yield from _tests(member)


def _keep_only(suite: Any, chosen: set[int]) -> bool:
    members = _members(suite)
    if members is None:
        return id(suite) in chosen
    members[:] = [member for member in members if _keep_only(member, chosen)]
    return bool(members)


def _is_unloaded(test: Any) -> bool:
    """The loader puts a test of its own in the place of a module that raised."""
    return type(test).__module__ == "unittest.loader"


def _unloaded_path(test: Any) -> str:
    name = test._testMethodName.replace(".", "/")
    in_traceback = re.findall(r'File "([^"]+)"', str(getattr(test, "_exception", "")))
    candidates = [file for file in in_traceback if file.replace(os.sep, "/").endswith(f"/{name}.py")]
    candidates += [os.path.join(folder, name + suffix) for folder in sys.path for suffix in (".py", "")]
    return next(filter(None, (job.relative(file) for file in candidates if os.path.exists(file))), job.DIR)


@functools.lru_cache(maxsize=None)
def _module_path(module: str) -> str | None:
    file = getattr(sys.modules.get(module), "__file__", None)
    return job.relative(file) if file else None


def _identify(test: Any) -> tuple[str, str]:
    if _is_unloaded(test):
        return _unloaded_path(test), "(module)"
    if hasattr(test, "_dt_test"):
        return job.relative(test._dt_test.filename) or job.DIR, test.id()
    module = type(test).__module__
    path = _module_path(module)
    name = test.id()
    return path or job.DIR, name[len(module) + 1 :] if path and name.startswith(module + ".") else name


def _describe(error: Any) -> str:
    return "".join(traceback.format_exception_only(*error[:2])).strip() if isinstance(error, tuple) else ""


class _Recorder:
    def __init__(self, session: Session, tests: list[Any]) -> None:
        self.session = session
        # Tests are not kept, because unittest frees each after its run.
        self.known = [(f"{type(test).__module__}.{type(test).__qualname__}", *_identify(test)) for test in tests]

    def record(self, status: str, test: Any, detail: Any = None) -> None:
        if type(test).__name__ == "_SubTest":
            test = test.test_case
        if type(test).__name__ == "_ErrorHolder":
            self._record_fixture(status, test.description, _describe(detail))
        elif _is_unloaded(test) and status == "failed":
            self.session.broken(_unloaded_path(test), _describe(detail).rpartition("\n")[2])
        elif not _is_unloaded(test) or status == "skipped":
            self.session.record(*_identify(test), status, _describe(detail) if status == "failed" else "")

    def _record_fixture(self, status: str, description: str, message: str) -> None:
        """Takes "setUpClass (module.Class)". A set-up decides for all its tests, and a tear-down counts as a test itself."""
        fixture, _, owner = description.rstrip(")").partition(" (")
        tests = [(path, name) for holder, path, name in self.known if owner in (holder, holder.rpartition(".")[0])]
        if not tests or not fixture.startswith("setUp"):
            tests = [(tests[0][0] if tests else job.DIR, f"{owner.rpartition('.')[2]}.{fixture}")]
        for path, name in tests:
            self.session.record(path, name, status, message)

    def record_subtest(self, test: Any, subtest: Any, error: Any) -> None:
        if error is not None:
            self.record("failed", test, error)


def _tap(result: Any, method: str, listener: Callable[..., None]) -> None:
    original = getattr(result, method, None)

    def tapped(*args: Any, **options: Any) -> Any:
        listener(*args[: 3 if method == "addSubTest" else 2])
        return original(*args, **options)  # type: ignore[misc]

    if original:
        setattr(result, method, tapped)


def _prepare(suite: Any, result: Any, session: Session) -> None:
    tests = list(_tests(suite))
    if job.NARROWED:
        chosen = job.select([_identify(test) for test in tests])
        is_kept = [keep or (_is_unloaded(test) and job.wants_path(_unloaded_path(test))) for test, keep in zip(tests, chosen)]
        tests = [test for test, keep in zip(tests, is_kept) if keep]
        _keep_only(suite, set(map(id, tests)))
    recorder = _Recorder(session, tests)
    for method, status in _STATUSES.items():
        _tap(result, method, functools.partial(recorder.record, status))
    _tap(result, "addSubTest", recorder.record_subtest)
    result.failfast = False
    if hasattr(suite, "failfast"):
        suite.failfast = False


def install(suite_module: Any) -> None:
    call = suite_module.BaseTestSuite.__call__

    def call_in_session(suite: Any, *args: Any, **options: Any) -> Any:
        if job.depth or not args:
            return call(suite, *args, **options)
        session = Session()
        is_complete = False
        try:
            _prepare(suite, args[0], session)
            outcome = call(suite, *args, **options)
            is_complete = not args[0].shouldStop
            return outcome
        finally:
            session.end(is_complete)

    suite_module.BaseTestSuite.__call__ = call_in_session
