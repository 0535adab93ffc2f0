# Pull requests from forks and by Dependabot get no secrets, and so no database. This builds and
# measures both sides, and leaves the comment to fork-comment.yml. See docs/pull-requests.md.
name: occupancy-fork

on: pull_request

permissions:
  contents: read

concurrency:
  group: occupancy-fork-${{ github.event.pull_request.number }}
  cancel-in-progress: true

jobs:
  occupancy:
    if: github.event.pull_request.head.repo.full_name != github.repository || github.actor == 'dependabot[bot]'
    runs-on: ubuntu-24.04
    steps:
      - uses: actions/checkout@v4
        with:
          fetch-depth: 2 # the merge commit, whose first parent is the base
      - uses: actions/setup-go@v5
        with:
          go-version: "1.26"
          cache: false
      - run: go install github.com/occubench/occubench/cmd/bench@latest
      - run: sudo apt-get update && sudo apt-get install -y postgresql
      - name: Build both sides
        run: |
          build() {
            git checkout --quiet --detach "$1"
            cmake -S llvm -B build -G Ninja -DCMAKE_BUILD_TYPE=Release -DLLVM_TARGETS_TO_BUILD=AMDGPU
            ninja -C build llc
            cp build/bin/llc "$2"
          }
          build "$GITHUB_SHA^" llc-base
          build "$GITHUB_SHA" llc-head
      - name: Take the base's rules
        run: |
          # Or a pull request could turn off its own gate. Paths lead from the file, so it lies beside bench.toml.
          rm -f bench.base.toml && touch bench.base.toml
          listed=$(git ls-tree "$GITHUB_SHA^" bench.toml)
          if [ -n "$listed" ]; then git show "$GITHUB_SHA^:bench.toml" > bench.base.toml; fi
      - name: Measure and compare
        run: |
          mkdir occupancy
          bench diff kernels --config bench.base.toml --base ./llc-base --head ./llc-head --name pr \
            --reproduce 'bench diff kernels --base BASE/bin/llc --head build/bin/llc' \
            --report occupancy/report.html --format markdown >> "$GITHUB_STEP_SUMMARY"
      - name: Export both runs
        if: ${{ !cancelled() }}
        run: |
          bench export pr-base -o occupancy/base.csv
          bench export pr-head -o occupancy/head.csv
      - uses: actions/upload-artifact@v4
        if: ${{ !cancelled() }}
        with:
          name: occupancy
          path: occupancy
