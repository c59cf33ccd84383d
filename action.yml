name: mare_mark
description: Measures a pull request's benchmarks beside those of its base, and fails on a regression.

inputs:
  fail-on-regression:
    description: The slowdown, in percent, that fails the job. With `false`, none does.
    default: "5"
  base:
    description: The commit, branch or tag to compare with. By default it is what the pull request or the push builds on.
    default: ""
  args:
    description: Options for `mare-mark compare`, such as `--workspace` or `--features simd`.
    default: ""
  bench-args:
    description: Filters and options for the benchmarks.
    default: --preset gate
  working-directory:
    description: The folder of the Cargo package or workspace.
    default: .
  comment:
    description: Whether to put the summary in a comment on the pull request.
    default: "true"
  token:
    description: The token that comments. It needs the permission to write to pull requests.
    default: ${{ github.token }}
  name:
    description: Tells apart the comments and the artifacts of several uses in one repository.
    default: benchmarks
  stage:
    description: To measure in shards, use `build`, then `measure` for each shard, and then `report`.
    default: all
  shard:
    description: The share of the benchmarks that the stage `measure` takes, such as `2/4`.
    default: ""

runs:
  using: composite
  steps:
    - id: prepare
      name: Check the inputs
      shell: bash
      env:
        STAGE: ${{ inputs.stage }}
        SHARD: ${{ inputs.shard }}
      run: bash "$GITHUB_ACTION_PATH/action/prepare.sh"
    - id: cache
      uses: actions/cache/restore@v5
      with:
        path: ${{ runner.temp }}/mare-mark-command
        key: mare-mark-${{ runner.os }}-${{ runner.arch }}-${{ steps.prepare.outputs.sources }}
    - if: steps.cache.outputs.cache-hit != 'true'
      name: Install mare-mark
      shell: bash
      # In this folder, the toolchain file and the Cargo configuration of the user's project do not apply.
      run: cd "$GITHUB_ACTION_PATH" && cargo install --locked --path mare_mark --root "$RUNNER_TEMP/mare-mark-command"
    # This is saved at once, because `actions/cache` saves nothing from a job that the gate fails.
    - if: steps.cache.outputs.cache-hit != 'true'
      uses: actions/cache/save@v5
      with:
        path: ${{ runner.temp }}/mare-mark-command
        key: ${{ steps.cache.outputs.cache-primary-key }}

    - if: inputs.stage == 'measure'
      uses: actions/download-artifact@v7
      with:
        name: ${{ inputs.name }}-builds
        path: ${{ steps.prepare.outputs.folder }}/builds
    - id: compare
      if: inputs.stage != 'report'
      name: Compare with the base
      shell: bash
      working-directory: ${{ inputs.working-directory }}
      env:
        FOLDER: ${{ steps.prepare.outputs.folder }}
        STAGE: ${{ inputs.stage }}
        SHARD: ${{ inputs.shard }}
        BASE: ${{ inputs.base }}
        EVENT_BASE: ${{ github.event.pull_request.base.sha || github.event.merge_group.base_sha || github.event.before }}
        GATE: ${{ inputs.fail-on-regression }}
        ARGS: ${{ inputs.args }}
        BENCH_ARGS: ${{ inputs.bench-args }}
      run: bash "$GITHUB_ACTION_PATH/action/compare.sh"
    - if: inputs.stage == 'build' && steps.compare.outputs.exit-code == '0'
      uses: actions/upload-artifact@v6
      with:
        name: ${{ inputs.name }}-builds
        path: ${{ steps.prepare.outputs.folder }}/builds
        retention-days: 1
        overwrite: true
    - if: inputs.stage == 'measure'
      uses: actions/upload-artifact@v6
      with:
        name: ${{ inputs.name }}-records-${{ steps.prepare.outputs.shard }}
        path: ${{ steps.prepare.outputs.folder }}/runs/*.jsonl
        if-no-files-found: ignore
        overwrite: true

    - if: inputs.stage == 'report'
      uses: actions/download-artifact@v7
      with:
        pattern: ${{ inputs.name }}-records-*
        path: ${{ steps.prepare.outputs.folder }}/runs
    - if: inputs.stage == 'all' || inputs.stage == 'report'
      name: Write the summary
      shell: bash
      env:
        FOLDER: ${{ steps.prepare.outputs.folder }}
        EXIT_CODE: ${{ steps.compare.outputs.exit-code }}
      run: bash "$GITHUB_ACTION_PATH/action/summarize.sh"
    - if: inputs.stage == 'all' || inputs.stage == 'report'
      uses: actions/upload-artifact@v6
      with:
        name: ${{ inputs.name }}-report
        path: |
          ${{ steps.prepare.outputs.folder }}/report.html
          ${{ steps.prepare.outputs.folder }}/runs/**/*.jsonl
        if-no-files-found: ignore
        overwrite: true
    - if: (inputs.stage == 'all' || inputs.stage == 'report') && inputs.comment == 'true' && github.event.pull_request
      name: Comment
      shell: bash
      env:
        FOLDER: ${{ steps.prepare.outputs.folder }}
        NAME: ${{ inputs.name }}
        GH_TOKEN: ${{ inputs.token }}
        PULL_REQUEST: ${{ github.event.pull_request.number }}
      run: bash "$GITHUB_ACTION_PATH/action/comment.sh"

    - if: inputs.stage == 'report' && inputs.fail-on-regression != 'false'
      name: Check that the shards compared something
      shell: bash
      env:
        FOLDER: ${{ steps.prepare.outputs.folder }}
      run: bash "$GITHUB_ACTION_PATH/action/check-shards.sh"
    - if: inputs.stage != 'report' && steps.compare.outputs.exit-code != '0'
      name: Fail
      shell: bash
      env:
        EXIT_CODE: ${{ steps.compare.outputs.exit-code }}
      run: |
        echo "::error::A benchmark regressed or failed, or the comparison could not be made. The log above says which."
        exit "$EXIT_CODE"
