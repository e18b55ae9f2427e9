#!/usr/bin/env bash
# Runs the service, its client and its commands on the lowest versions that we allow.
set -euo pipefail
cd "$(dirname "$0")/.."
scratch=$(mktemp -d)
trap 'rm -rf "$scratch"' EXIT

uv venv -q --python 3.11 "$scratch/venv"
lowest=(-q --python "$scratch/venv" --resolution lowest-direct --only-binary :all:)
# The client's own bounds are held too, so they cannot be lower than what runs here.
uv pip compile "${lowest[@]}" --no-deps clients/python/pyproject.toml >"$scratch/client.txt"
uv pip install "${lowest[@]}" -r pyproject.toml -c "$scratch/client.txt"
uv pip install -q --python "$scratch/venv" --no-deps .
uv pip install -q --python "$scratch/venv" hypothesis pytest pytest-asyncio pytest-xdist

# Real calls on both ports, /metrics, tokens, both stores, game files and charts.
"$scratch/venv/bin/python" -m pytest -q -p no:cacheprovider --disable-warnings \
  tests/service/server/test_{access,calls,grpc,health,http,metrics}.py \
  tests/service/store/test_contract.py \
  tests/service/game/test_parsing.py \
  tests/lab/test_simulate_command.py \
  tests/clients/python/test_client.py
