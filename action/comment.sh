#!/usr/bin/env bash
# Puts the summary in a comment on the pull request. It edits only a comment that the same token wrote
# under the same NAME.
set -euo pipefail

export MARKER="<!-- mare_mark: $NAME -->"
body="$FOLDER/body.md"
cat <(echo "$MARKER") "$FOLDER/comment.md" >"$body"

comment() {
  local url issues="repos/$GITHUB_REPOSITORY/issues"
  url=$(gh pr view "$PULL_REQUEST" --repo "$GITHUB_REPOSITORY" --json comments \
    --jq '[.comments[] | select(.viewerDidAuthor and (.body | startswith(env.MARKER))) | .url] | last // ""') || return
  if [ -n "$url" ]; then
    gh api --silent --method PATCH "$issues/comments/${url##*#issuecomment-}" --field "body=@$body"
  else
    gh api --silent --method POST "$issues/$PULL_REQUEST/comments" --field "body=@$body"
  fi
}
comment || echo "::notice::The summary is on this run's page, and not in a comment. Commenting needs the permission" \
  "pull-requests: write, which a pull request from a fork never has."
