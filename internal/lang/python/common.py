"""Print the rows for the most used standard modules on which all the named interpreters agree."""

from __future__ import annotations

import subprocess
import sys

MODULES = """
abc argparse ast asyncio base64 collections collections.abc concurrent.futures contextlib copy csv dataclasses datetime
decimal enum fnmatch functools glob hashlib importlib inspect io itertools json logging math operator os os.path pathlib
pickle platform posixpath pprint random re secrets shlex shutil signal socket sqlite3 stat string struct subprocess sys
tempfile textwrap threading time traceback types typing unittest unittest.mock urllib urllib.parse uuid warnings
""".split()


def rows(interpreter: str, module: str) -> set[str]:
    command = [interpreter, "-I", "-S", "describe.py", module]
    return set(subprocess.run(command, capture_output=True, text=True, check=True).stdout.splitlines())


def main() -> None:
    for module in MODULES:
        agreed = set.intersection(*(rows(interpreter, module) for interpreter in sys.argv[1:]))
        # Private names are rarely used, and would double the size.
        print("\n".join(sorted(row for row in agreed if "/_" not in row and ("\t_" not in row or "\t__get__" in row))))


main()
