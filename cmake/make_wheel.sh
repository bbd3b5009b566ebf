#!/usr/bin/env bash
# Builds a wheel for the Python $1, puts its libraries into it, and leaves it in the folder $2.
set -euo pipefail

root=$(dirname "${BASH_SOURCE[0]}")/..
work=$(mktemp -d)
trap 'rm -rf "$work"' EXIT

"$1" -m venv "$work/venv"
# Debian's Python keeps a header under /usr/include, where the environment's compiler does not look.
CXXFLAGS="-idirafter /usr/include" "$work/venv/bin/pip" wheel --quiet --no-deps --wheel-dir "$work" "$root"
wheel unpack --dest "$work/unpacked" "$work"/*.whl
unpacked=$(echo "$work"/unpacked/*)
python "$root/cmake/carry_libraries.py" "$unpacked/tickset.libs" "$unpacked"/tickset/_native.*.so \
  "$unpacked/tickset/bin/tickset"
mkdir -p "$2"
wheel pack --dest-dir "$2" "$unpacked"
