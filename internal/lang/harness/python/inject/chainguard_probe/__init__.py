"""Records the tests, lines and imports of a Python process for `chainguard verify`. It needs only the standard library."""

from __future__ import annotations

import atexit
import sys

from . import children, imports, lines


def _watch_pytest(module: object) -> None:
    from . import pytest_results

    pytest_results.install(module)


def _watch_unittest(module: object) -> None:
    from . import unittest_results

    unittest_results.install(module)


sys.dont_write_bytecode = True
imports.install()
lines.install()
imports.after("subprocess", children.install)
imports.after("_pytest.config", _watch_pytest)
imports.after("unittest.suite", _watch_unittest)
atexit.register(imports.report)
atexit.register(lines.check_tracer)
