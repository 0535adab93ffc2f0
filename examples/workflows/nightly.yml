# Fills the database that pull requests take their baseline from. A machine of your own keeps
# the work tree under BENCH_HOME, so that builds are incremental. See docs/nightly.md.
name: occupancy-nightly

on:
  schedule:
    - cron: "17 2 * * *"
  workflow_dispatch:

permissions:
  contents: read

concurrency: occupancy-nightly

jobs:
  nightly:
    runs-on: self-hosted
    timeout-minutes: 360
    steps:
      - uses: actions/checkout@v4 # for bench.toml and the corpora
      - uses: actions/setup-go@v5
        with:
          go-version: "1.26"
          cache: false
      - run: go install github.com/occubench/occubench/cmd/bench@latest
      - name: Build, measure and compare
        env:
          BENCH_DB: ${{ secrets.BENCH_DB }}
          BENCH_WEBHOOK: ${{ secrets.BENCH_WEBHOOK }}
        # With exec, no shell stays behind whose environment the build could read.
        run: exec bench nightly --reports reports --format markdown >> "$GITHUB_STEP_SUMMARY"
      - uses: actions/upload-artifact@v4
        if: ${{ !cancelled() }}
        with:
          name: reports
          path: reports
