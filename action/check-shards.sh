#!/usr/bin/env bash
# Fails if the records in FOLDER compare nothing. One shard may be empty, so no shard can tell this by itself.
set -euo pipefail
cd "$FOLDER"

shopt -s nullglob
records=(runs/*.jsonl runs/*/*.jsonl)
: >rows.jsonl
[ ${#records[@]} = 0 ] || mare-mark report "${records[@]}" --output-format json >rows.jsonl
if ! grep -q '"vs_build":{' rows.jsonl; then
  echo "::error::The gate had nothing to compare: no shard ran a benchmark beside its baseline."
  exit 1
fi
