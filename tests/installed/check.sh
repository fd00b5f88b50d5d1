#!/usr/bin/env bash
# usage: check.sh PYTHON REQUIREMENT
# Installs statkern as a user would, in a new environment outside the checkout, and checks what arrives there.
set -euo pipefail
top=$(cd "$(dirname "$0")/../.." && pwd)
scratch=$(mktemp -d)
trap 'rm -rf "$scratch"' EXIT

"$1" -m venv "$scratch/venv"
cd "$scratch"
export PATH="$scratch/venv/bin:$PATH" PIP_QUIET=1 PIP_DISABLE_PIP_VERSION_CHECK=1

pip install "$2"
python "$top/tests/installed/contents.py"

pip install "statkern[cli]" mypy meson-python cython ninja  # pip keeps the statkern that it has just installed
python "$top/tests/installed/main_job.py"
python "$top/tests/installed/stubs.py"

cp -R "$top/examples/downstream" .
pip install --no-deps --no-build-isolation ./downstream
python -m doctest downstream/README.md
echo "The installed package passed its checks."
