#!/usr/bin/env bash
# Checks STAGE and SHARD, makes a folder for the results, and names the sources of the command.
set -euo pipefail

case "$STAGE:$SHARD" in
  all: | build: | report: | measure:[1-9]*/[1-9]*) ;;
  *)
    echo "::error::The stage is all, build, measure or report. Only measure takes a shard, such as 2/4, and it needs one."
    exit 2
    ;;
esac

cd "$GITHUB_ACTION_PATH"
sources=$(find Cargo.toml Cargo.lock mare_mark* -type f | LC_ALL=C sort | git hash-object --stdin-paths | git hash-object --stdin)
{
  echo "sources=$sources"
  echo "folder=$(mktemp -d "$RUNNER_TEMP/mare_mark.XXXXXX")"
  echo "shard=${SHARD%/*}"
} >>"$GITHUB_OUTPUT"
echo "$RUNNER_TEMP/mare-mark-command/bin" >>"$GITHUB_PATH"
