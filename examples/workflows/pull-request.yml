# Pull requests from branches of this repository. The base is not built or measured:
# it comes from the database that the nightly fills. See docs/pull-requests.md.
name: occupancy

on: pull_request

permissions:
  contents: read
  pull-requests: write

concurrency:
  group: occupancy-${{ github.event.pull_request.number }}
  cancel-in-progress: true

jobs:
  occupancy:
    # Dependabot gets no secrets, so fork.yml takes its pull requests.
    if: github.event.pull_request.head.repo.full_name == github.repository && github.actor != 'dependabot[bot]'
    runs-on: ubuntu-24.04
    steps:
      - uses: actions/checkout@v4
        with:
          fetch-depth: 0 # for the merge base
          filter: blob:none
      - uses: actions/setup-go@v5
        with:
          go-version: "1.26"
          cache: false
      - run: go install github.com/occubench/occubench/cmd/bench@latest
      - name: Build llc
        run: |
          cmake -S llvm -B build -G Ninja -DCMAKE_BUILD_TYPE=Release -DLLVM_TARGETS_TO_BUILD=AMDGPU
          ninja -C build llc
      - name: Take the base's rules
        run: |
          # Or a pull request could turn off its own gate. Paths lead from the file, so it lies beside bench.toml.
          rm -f bench.base.toml && touch bench.base.toml
          listed=$(git ls-tree "$GITHUB_SHA^" bench.toml)
          if [ -n "$listed" ]; then git show "$GITHUB_SHA^:bench.toml" > bench.base.toml; fi
      - name: Measure, compare and comment
        env:
          BENCH_DB: ${{ secrets.BENCH_PULL_REQUEST_DB }}
          GITHUB_TOKEN: ${{ github.token }}
          RUN_URL: ${{ github.server_url }}/${{ github.repository }}/actions/runs/${{ github.run_id }}
        # With exec, no shell stays behind whose environment the engine could read.
        run: exec bench pr --config bench.base.toml --report occupancy.html --link "$RUN_URL"
      - uses: actions/upload-artifact@v4
        if: ${{ !cancelled() }}
        with:
          name: occupancy
          path: |
            occupancy.html
            bench-reproducers
