# Gates a pull request on its benchmarks, in shards, and posts one summary.
# Copy this file to .github/workflows/, and make the `summary` job a required check.
name: Benchmarks

on: pull_request

permissions:
  contents: read

concurrency:
  group: benchmarks-${{ github.event.pull_request.number }}
  cancel-in-progress: true

jobs:
  shard:
    runs-on: ubuntu-latest
    timeout-minutes: 60
    strategy:
      fail-fast: false
      matrix:
        shard: [1, 2, 3, 4]
    steps:
      # A pull request is checked out as a merge, whose first parent is the base branch.
      - uses: actions/checkout@v4
        with:
          fetch-depth: 2
          persist-credentials: false
      - run: cargo install mare_mark --locked
      - name: Measure beside the base branch
        env:
          MARE_MARK_HOME: ${{ runner.temp }}/mare_mark
          SHARD: ${{ matrix.shard }}/${{ strategy.job-total }}
        run: mare-mark compare HEAD^1 --workspace --fail-on-regression=5 -- --preset gate --shard "$SHARD"
      - if: ${{ !cancelled() }}
        uses: actions/upload-artifact@v4
        with:
          name: records-${{ matrix.shard }}
          path: ${{ runner.temp }}/mare_mark/runs/*.jsonl
          if-no-files-found: ignore
          overwrite: true

  summary:
    needs: shard
    if: ${{ !cancelled() }}
    runs-on: ubuntu-latest
    timeout-minutes: 15
    permissions:
      pull-requests: write
    steps:
      - run: cargo install mare_mark --locked
      - uses: actions/download-artifact@v4
        with:
          pattern: records-*
          path: records
      - name: Merge the shards
        run: |
          shopt -s globstar
          mare-mark report records/**/*.jsonl --output-format markdown -o report.html > summary.md
          head -c 1000000 summary.md >> "$GITHUB_STEP_SUMMARY"
      - uses: actions/upload-artifact@v4
        with:
          name: report
          path: report.html
          overwrite: true
      # The token of a pull request from a fork cannot comment; its summary is on the run's page.
      - name: Comment
        if: github.event.pull_request.head.repo.full_name == github.repository
        env:
          GH_TOKEN: ${{ github.token }}
          PULL_REQUEST: ${{ github.event.pull_request.html_url }}
        run: |
          head -c 65000 summary.md > comment.md
          gh pr comment "$PULL_REQUEST" --body-file comment.md --edit-last --create-if-none
      - name: Gate
        if: needs.shard.result != 'success'
        run: |
          echo "::error::A benchmark failed or regressed. See the summary."
          exit 1
