"""Keeps the probe in Python processes that get an environment of their own, as under tox or in a test of a command."""

from __future__ import annotations

import functools
import os
import re

from . import job

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Mapping
    from typing import Any

_PYTHON = r"(^|[\s/\\'\"])(python|pypy|pytest)[\d.]*(\.exe)?['\"]?(\s|$)"
_IGNORES_PYTHONPATH = _PYTHON + r"\s*(-[a-zA-Z]+\s+)*?-[bBdOqsuvP]*[IES]"


def _starts_python(words: list[str], environment: Mapping[str, str]) -> bool:
    import shutil

    if re.search(_PYTHON, " ".join(words)):
        return True
    try:
        with open(shutil.which(words[0].split()[0], path=environment.get("PATH")) or words[0], "rb") as program:
            start = program.read(300)
    except (OSError, IndexError):
        return False
    return start.startswith(b"#!") and b"python" in start


def _environment_for(command: Any, given: Mapping[Any, Any] | None) -> Mapping[Any, Any] | None:
    words = [os.fsdecode(word) for word in (command if isinstance(command, (list, tuple)) else [command])]
    if job.depth and re.search(_IGNORES_PYTHONPATH, " ".join(words[:6])) and "ensurepip" not in words:
        job.emit("escaped")
    environment = {os.fsdecode(name): os.fsdecode(value) for name, value in (os.environ if given is None else given).items()}
    python_path = environment.get("PYTHONPATH", "")
    is_watched = python_path.split(os.pathsep)[0] == job.FOLDER and environment.get(job.DEPTH_VARIABLE) == str(job.depth)
    if is_watched or not _starts_python(words, environment):
        return given
    environment["PYTHONPATH"] = os.pathsep.join(filter(None, [job.FOLDER, python_path]))
    environment["PYTHONDONTWRITEBYTECODE"] = "1"
    environment[job.DEPTH_VARIABLE] = str(job.depth)
    return environment


def install(subprocess: Any) -> None:
    start = subprocess.Popen.__init__

    @functools.wraps(start)
    def start_with_probe(self: Any, args: Any, *rest: Any, **options: Any) -> None:
        try:
            environment = _environment_for(args, options.get("env"))
        except Exception:  # Popen has its own errors for bad arguments
            environment = None
        if environment is not None:
            options["env"] = environment
        start(self, args, *rest, **options)

    subprocess.Popen.__init__ = start_with_probe
