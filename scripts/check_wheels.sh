#!/usr/bin/env bash
# Checks that the README's ways to install find a wheel of everything, on each system that we name.
# A source build would need compilers that a game developer may not have, so it is a failure.
set -euo pipefail
cd "$(dirname "$0")/.."
scratch=$(mktemp -d)
trap 'rm -rf "$scratch"' EXIT

# `uv run` installs from one lock for all systems, with the development tools.
uv export -q --no-hashes --no-emit-project -o "$scratch/uv-run.txt"
too_new=$(sed -n 's/^requires-python = .*<3\.\([0-9]*\)"/\1/p' pyproject.toml)
newest=3.$((too_new - 1))

check() {
  local compile=(uv pip compile -q --python-platform "$1" --python-version "$2")
  # pip takes the newest release of each package, whether or not that has a wheel.
  "${compile[@]}" pyproject.toml clients/python/pyproject.toml >"$scratch/pip-$1-$2.txt"
  for pins in uv-run "pip-$1-$2"; do
    "${compile[@]}" --no-deps --only-binary :all: "$scratch/$pins.txt" >/dev/null
  done
}

# The checks mostly wait for the package index, so they run together.
declare -A targets
start() {
  check "$1" "$2" &
  targets[$!]="$1, Python $2"
}
for platform in x86_64-pc-windows-msvc aarch64-apple-darwin {x86_64,aarch64}-manylinux_2_28; do
  start "$platform" 3.11
  start "$platform" "$newest"
done
start x86_64-apple-darwin 3.11
start x86_64-apple-darwin 3.13 # The last that numba built for.

status=0
for job in "${!targets[@]}"; do
  if ! wait "$job"; then
    echo "Cannot install on ${targets[$job]}" >&2
    status=1
  fi
done
exit $status
