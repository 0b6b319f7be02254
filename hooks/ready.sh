#!/bin/sh
# Usage: ready.sh [ARGUMENT...]
# Runs chainguard from a fresh checkout, as the GitHub Action and the pre-commit hook do.
# Unlike bin/chainguard, it waits for the programs to be downloaded or built.
set -eu
chainguard=$(dirname -- "$0")/../bin/chainguard
"$chainguard" --version >/dev/null 2>&1 || "$chainguard" setup >&2
exec "$chainguard" "$@"
