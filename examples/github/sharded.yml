# Builds a pull request and its base once, measures them in four shards, and posts one summary.
# Copy this file to .github/workflows/, put the owner of your copy of mare_mark in place of OWNER, and make
# the `report` job a required check.
name: Benchmarks
on: pull_request
permissions: {contents: read}

concurrency:
  group: benchmarks-${{ github.event.pull_request.number }}
  cancel-in-progress: true

jobs:
  build:
    runs-on: ubuntu-latest
    steps:
      - uses: actions/checkout@v6
      - uses: OWNER/mare_mark@main
        with: {stage: build, args: --workspace}

  measure:
    needs: build
    runs-on: ubuntu-latest
    timeout-minutes: 60
    strategy:
      fail-fast: false
      matrix:
        shard: [1, 2, 3, 4]
    steps:
      - uses: actions/checkout@v6
      - uses: OWNER/mare_mark@main
        with:
          stage: measure
          shard: ${{ matrix.shard }}/${{ strategy.job-total }}

  report:
    needs: measure
    if: ${{ !cancelled() }}
    runs-on: ubuntu-latest
    permissions: {pull-requests: write}
    steps:
      - uses: OWNER/mare_mark@main
        with: {stage: report}
      - if: needs.measure.result != 'success'
        run: |
          echo "::error::A benchmark regressed or failed, or did not build. See the summary and the other jobs."
          exit 1
