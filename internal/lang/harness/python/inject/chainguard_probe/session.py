"""One run of a test runner."""

from __future__ import annotations

from . import imports, job, lines


class Session:
    """Only the outermost session reports tests: the others are its workers, or were started by its tests."""

    def __init__(self) -> None:
        self.outer_depth = job.depth
        self.is_outermost = job.depth == 0
        job.set_depth(job.depth + 1)
        if self.is_outermost:
            job.emit("start")
        if self.is_outermost and job.COVER:
            from . import statements

            statements.report()

    def record(self, path: str, name: str, status: str, message: str = "") -> None:
        lines.check_tracer()
        if self.is_outermost:
            job.emit("test", path=path, name=name, status=status, message=message[: job.MAX_MESSAGE])

    def broken(self, path: str, message: str) -> None:
        if self.is_outermost:
            job.emit("broken", path=path, message=message[: job.MAX_MESSAGE])

    def end(self, is_complete: bool) -> None:
        lines.check_tracer()
        if self.is_outermost:
            imports.report()
            job.emit("end", complete=is_complete)
        job.set_depth(self.outer_depth)
