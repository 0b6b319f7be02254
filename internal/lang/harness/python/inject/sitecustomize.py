"""Starts the probe in each Python process of a run. Any version of Python must be able to parse this file."""

import os
import sys

if sys.version_info >= (3, 7):
    import chainguard_probe  # noqa: F401

# This file hides the project's or the distribution's own sitecustomize, which must still run.
_folder = os.path.dirname(os.path.abspath(__file__))
sys.path[:] = [entry for entry in sys.path if os.path.abspath(entry) != _folder]
_self = sys.modules.pop("sitecustomize")
try:
    import sitecustomize  # noqa: F401
except ImportError:
    sys.modules["sitecustomize"] = _self
