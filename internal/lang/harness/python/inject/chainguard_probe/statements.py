"""Lists the statements whose run would be seen. The project's own interpreter decides what has code."""

from __future__ import annotations

import ast
import dis
import os
import sys
import warnings
from collections.abc import Iterator
from types import CodeType

from . import job

_FUNCTIONS = (ast.FunctionDef, ast.AsyncFunctionDef)

# These compile a function to machine code, which runs unseen.
_COMPILERS = {"jit", "njit", "vectorize", "guvectorize", "cfunc", "script", "kernel"}


def _name(node: ast.AST) -> str:
    if isinstance(node, ast.Call):
        return _name(node.func)
    if isinstance(node, ast.Subscript):
        return _name(node.value)
    return getattr(node, "attr", None) or getattr(node, "id", "")


def _is_placeholder(node: ast.AST) -> bool:
    return isinstance(node, (ast.Pass, ast.Raise)) or (isinstance(node, ast.Expr) and isinstance(node.value, ast.Constant))


def _runnable_parts(node: ast.AST, parent: ast.AST | None) -> list[ast.AST]:
    """Leaves out what exists for type checkers and subclasses, and is not meant to run."""
    if isinstance(node, ast.If) and _name(node.test) == "TYPE_CHECKING":
        return list(node.orelse)
    if isinstance(node, _FUNCTIONS):
        decorators = {_name(decorator) for decorator in node.decorator_list}
        in_protocol = isinstance(parent, ast.ClassDef) and "Protocol" in map(_name, parent.bases)
        is_declaration = in_protocol or bool(decorators & {"overload", "abstractmethod"})
        if decorators & _COMPILERS or (is_declaration and all(map(_is_placeholder, node.body))):
            return []
    return [child for child in ast.iter_child_nodes(node) if not isinstance(child, ast.expr)]


def _is_traced(node: ast.stmt, parent: ast.AST | None) -> bool:
    if isinstance(node, ast.Expr) and isinstance(node.value, ast.Constant):
        return node.value.value is Ellipsis and isinstance(parent, _FUNCTIONS)
    # Before 3.10 the optimizer jumps past these lines.
    is_jump = isinstance(node, (ast.Pass, ast.Break, ast.Continue)) and not isinstance(parent, _FUNCTIONS)
    return sys.version_info >= (3, 10) or not is_jump


def _statements(node: ast.AST, parent: ast.AST | None = None) -> Iterator[ast.stmt]:
    if isinstance(node, ast.stmt) and _is_traced(node, parent):
        yield node
    for child in _runnable_parts(node, parent):
        yield from _statements(child, node)


def _lines_with_code(code: CodeType) -> set[int]:
    lines = {line for _, line in dis.findlinestarts(code) if line}
    return lines.union(*(_lines_with_code(inner) for inner in code.co_consts if isinstance(inner, CodeType)))


def _ranges(path: str) -> list[tuple[int, int]]:
    with open(path, "rb") as file, warnings.catch_warnings():
        warnings.simplefilter("ignore")
        module = ast.parse(file.read(), path)
        with_code = _lines_with_code(compile(module, path, "exec", dont_inherit=True))
    ranges = [(node.lineno, node.end_lineno or node.lineno) for node in _statements(module)]
    return [(first, last) for first, last in ranges if not with_code.isdisjoint(range(first, last + 1))]


def report() -> None:
    if sys.version_info < (3, 8):
        job.emit("untraced", message="Python is older than 3.8")
        return
    for path in job.COVER:
        try:
            job.emit("statements", path=path, ranges=_ranges(os.path.join(job.ROOT, path)))
        except (OSError, SyntaxError, ValueError, RecursionError):
            continue  # the harness reports a file without statements as not measured
