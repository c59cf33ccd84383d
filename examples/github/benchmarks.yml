# Gates a pull request on its benchmarks, and posts a summary.
# Copy this file to .github/workflows/, and put the owner of your copy of mare_mark in place of OWNER.
name: Benchmarks
on: pull_request
permissions: {contents: read, pull-requests: write}
jobs:
  benchmarks:
    runs-on: ubuntu-latest
    steps:
      - uses: actions/checkout@v6
      - uses: OWNER/mare_mark@main
