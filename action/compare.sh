#!/usr/bin/env bash
# Fetches the base, and runs `mare-mark compare`. Its exit code becomes an output and does not fail this
# step, so that the results are published first.
set -euo pipefail

base=${BASE-}
if [ -z "$base" ] && [ "$GITHUB_EVENT_NAME" = pull_request ] && [ "$(git rev-parse HEAD)" = "$GITHUB_SHA" ]; then
  # A pull request is checked out as a merge, whose first parent is the base branch as it was then. A shallow
  # clone does not know that parent as `HEAD^`.
  base=$(git cat-file commit HEAD | sed -n '/^parent /{s///p;q;}')
fi
base=${base:-$EVENT_BASE}
if [ -z "${base//0/}" ]; then
  echo "::error::This event has nothing to compare with. Set the input base."
  exit 2
fi
if ! git rev-parse --quiet --verify --end-of-options "$base^{commit}" >/dev/null; then
  fetch=(git fetch --quiet --no-tags)
  [ "$(git rev-parse --is-shallow-repository)" = false ] || fetch+=(--depth=1)
  "${fetch[@]}" --end-of-options origin "$base"
  base=$(git rev-parse FETCH_HEAD)
fi
[[ ! $base =~ ^[0-9a-f]{40,}$ ]] || base=$(git rev-parse --short=12 "$base")

words=(compare "$base")
# Splits a text into words. It honours quotes, and expands nothing.
add_words() {
  xargs -n 1 printf '%s\0' <<<"$1" >"$FOLDER/words"
  while IFS= read -r -d '' word; do [ -z "$word" ] || words+=("$word"); done <"$FOLDER/words"
}
[ "$GATE" = false ] || words+=("--fail-on-regression=$GATE")
case $STAGE in
  build) words+=(--save-builds "$FOLDER/builds") ;;
  measure) words+=(--builds "$FOLDER/builds") ;;
esac
add_words "$ARGS"
words+=(--)
add_words "$BENCH_ARGS"
[ -z "$SHARD" ] || words+=(--shard "$SHARD")

code=0
MARE_MARK_HOME=$FOLDER mare-mark "${words[@]}" || code=$?
echo "exit-code=$code" >>"$GITHUB_OUTPUT"
