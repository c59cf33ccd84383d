#!/usr/bin/env bash
# Merges the records in FOLDER into a report, the step summary and the text of a comment.
set -euo pipefail
cd "$FOLDER"

shopt -s nullglob
records=(runs/*.jsonl runs/*/*.jsonl)
log="[the log]($GITHUB_SERVER_URL/$GITHUB_REPOSITORY/actions/runs/$GITHUB_RUN_ID)"
if [ ${#records[@]} = 0 ]; then
  echo "No benchmark was measured. See $log." >summary.md
else
  {
    # A target that did not build has no record, so the tables alone could look like success.
    case $EXIT_CODE in 1 | 2) printf '**A benchmark or a build failed.** See %s.\n\n' "$log" ;; esac
    mare-mark report "${records[@]}" --output-format markdown -o report.html
  } >summary.md
fi

# Prints the whole lines of the summary that fit in a number of bytes.
shortened() {
  if [ "$(wc -c <summary.md)" -le "$1" ]; then
    cat summary.md
  else
    head -c "$1" summary.md | LC_ALL=C sed '$d'
    printf '\nThe rest is in the report, which is an artifact of this run.\n'
  fi
}
# GitHub takes 1 MiB in a step summary, and 65,536 characters in a comment.
shortened 1000000 >>"$GITHUB_STEP_SUMMARY"
shortened 65000 >comment.md
