"""A pytest plugin that narrows the run, keeps it from stopping early or writing into the tree, and records its results."""

from __future__ import annotations

import importlib
import os
from collections.abc import Generator
from pathlib import Path
from typing import Any

import pluggy

from . import imports, job
from .session import Session

_hook = pluggy.HookimplMarker("pytest")

# pytest's exit statuses for a run that reached its end: passed, failed, and no tests.
_FINISHED = (0, 1, 5)


def _path_of(node: Any) -> str:
    return job.relative(getattr(node, "path", None) or node.fspath) or job.DIR


def _name_of(node_id: str) -> str:
    # A parameter's id may hold a path, which must be the same in every copy.
    return (node_id.partition("::")[2] or "(module)").replace(job.ROOT + os.sep, "")


def _message_of(report: Any) -> str:
    crash = getattr(report.longrepr, "reprcrash", None)
    errors = [line[1:].strip() for line in report.longreprtext.splitlines() if line.startswith("E ")]
    return getattr(crash, "message", "") or "\n".join(errors) or report.longreprtext


def _has_threshold(options: Any) -> bool:
    configs = [Path(name) for name in (options.cov_config, "pyproject.toml", "setup.cfg", "tox.ini")]
    return bool(options.cov_fail_under) or any(b"fail_under" in file.read_bytes() for file in configs if file.is_file())


class _Plugin:
    def __init__(self, session: Session) -> None:
        self.config: Any = None
        self.session = session
        self.is_complete = False
        self.is_interrupted = False

    @_hook(hookwrapper=True)
    def pytest_load_initial_conftests(self, early_config: Any) -> Generator[None, Any, None]:
        # pytest-cov would take the tracer's place, write reports into the tree, and fail a narrowed run for its threshold.
        options = early_config.known_args_namespace
        if getattr(options, "cov_source", None):
            options.cov_source = []
            if not job.NARROWED and _has_threshold(options):
                job.emit("threshold")
        early_config._inicache["cache_dir"] = os.path.join(job.SCRATCH, "pytest-cache")
        outcome = yield
        error = outcome.excinfo[1] if outcome.excinfo else None
        if type(error).__name__ == "ConftestImportFailure":
            self.session.broken(job.relative(os.path.dirname(str(error.path))) or job.DIR, str(error))  # type: ignore[union-attr]

    @_hook(tryfirst=True)
    def pytest_configure(self, config: Any) -> None:
        config.option.continue_on_collection_errors = True
        config.option.maxfail = 0
        for name in ("stepwise", "stepwise_skip", "usepdb"):
            setattr(config.option, name, False)
        for name in ("xmlpath", "htmlpath", "basetemp"):
            if getattr(config.option, name, None) and self.session.is_outermost:
                setattr(config.option, name, os.path.join(job.SCRATCH, name))

    @_hook(hookwrapper=True)
    def pytest_make_collect_report(self, collector: Any) -> Generator[None, Any, None]:
        outcome = yield
        if not outcome.excinfo:
            outcome.get_result().chainguard_path = _path_of(collector)

    @_hook(hookwrapper=True)
    def pytest_runtest_makereport(self, item: Any) -> Generator[None, Any, None]:
        outcome = yield
        if not outcome.excinfo:
            outcome.get_result().chainguard_path = _path_of(item)

    @_hook(trylast=True)
    def pytest_collection_modifyitems(self, items: list[Any]) -> None:
        if job.NARROWED:
            chosen = job.select([(_path_of(item), _name_of(item.nodeid)) for item in items])
            items[:] = [item for item, is_chosen in zip(items, chosen) if is_chosen]

    def _report_path(self, report: Any) -> str:
        if hasattr(report, "chainguard_path"):
            return str(report.chainguard_path)
        # xdist makes a report of its own when a worker dies.
        root = getattr(self.config, "rootpath", None) or self.config.rootdir
        return job.relative(os.path.join(str(root), report.nodeid.partition("::")[0])) or job.DIR

    def pytest_collectreport(self, report: Any) -> None:
        if report.passed or not job.wants_path(self._report_path(report)):
            return
        if report.failed:
            self.session.broken(self._report_path(report), _message_of(report))
        else:
            self.session.record(self._report_path(report), _name_of(report.nodeid), "skipped")

    def pytest_runtest_logreport(self, report: Any) -> None:
        status = report.outcome
        is_subtest = hasattr(report, "context")
        if not report.failed and (is_subtest or (report.passed and report.when == "teardown")):
            return
        if report.passed and report.when == "setup":
            status = "started"
        self.session.record(self._report_path(report), _name_of(report.nodeid), status, _message_of(report) if report.failed else "")

    def pytest_sessionfinish(self, session: Any, exitstatus: int) -> None:
        stopped = session.shouldstop or session.shouldfail or self.is_interrupted
        self.is_complete = exitstatus in _FINISHED and not stopped

    def pytest_keyboard_interrupt(self) -> None:
        self.is_interrupted = True  # pytest.exit can give any status


class _Narrowing:
    def pytest_ignore_collect(self, collection_path: Any) -> bool | None:
        path = job.relative(collection_path)
        return None if path is None or path.endswith("__init__.py") or job.wants_path(path) else True


def _ignore_stale_rewrites(rewrite: Any) -> None:
    read_pyc = rewrite._read_pyc

    def read_fresh_pyc(source: Any, pyc: Any, *rest: Any, **options: Any) -> Any:
        return None if imports.may_be_stale(str(source), str(pyc)) else read_pyc(source, pyc, *rest, **options)

    rewrite._read_pyc = read_fresh_pyc


def install(config_module: Any) -> None:
    prepare = config_module._prepareconfig
    get_config = config_module.get_config
    starting: list[_Plugin] = []

    def get_config_with_plugin(*args: Any, **options: Any) -> Any:
        config = get_config(*args, **options)
        if starting:
            plugin = starting.pop()
            plugin.config = config
            config.pluginmanager.register(plugin, "chainguard")
            # Before pytest 7 this hook had other parameters. There, all files are collected and then narrowed.
            if job.NARROWED and "collection_path" in config.hook.pytest_ignore_collect.spec.argnames:
                config.pluginmanager.register(_Narrowing(), "chainguard-narrowing")
        return config

    def prepare_in_session(*args: Any, **options: Any) -> Any:
        is_worker = job.depth == 1 and "PYTEST_XDIST_WORKER" in os.environ
        plugin = _Plugin(Session())
        if plugin.session.is_outermost or is_worker:
            _ignore_stale_rewrites(importlib.import_module("_pytest.assertion.rewrite"))
            starting.append(plugin)
        try:
            config = prepare(*args, **options)
        except BaseException:
            plugin.session.end(False)
            raise
        config.add_cleanup(lambda: plugin.session.end(plugin.is_complete))
        return config

    config_module.get_config = get_config_with_plugin
    config_module._prepareconfig = prepare_in_session
