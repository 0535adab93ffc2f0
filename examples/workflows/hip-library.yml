# Pull requests to a HIP library. It builds the library at the base and at the head, and keeps one
# comment that says what each kernel gained or lost, and which limits of the base's bench.toml are broken.
# It needs no GPU, no secret and no lasting database. See docs/guide-kernel.md.
name: occupancy

on: pull_request

permissions:
  contents: read
  pull-requests: write # a fork's token is read-only all the same, and then the step summary has the report

concurrency:
  group: occupancy-${{ github.event.pull_request.number }}
  cancel-in-progress: true

jobs:
  occupancy:
    runs-on: ubuntu-24.04
    steps:
      - uses: actions/checkout@v4
        with:
          fetch-depth: 2 # the merge commit, whose first parent is the base
          persist-credentials: false
      - name: Take the base's rules
        run: |
          # Or a pull request could turn off its own gate. Paths lead from the file, so it lies beside bench.toml.
          rm -f bench.base.toml && touch bench.base.toml
          listed=$(git ls-tree "$GITHUB_SHA^" bench.toml)
          if [ -n "$listed" ]; then git show "$GITHUB_SHA^:bench.toml" > bench.base.toml; fi
      - uses: actions/setup-go@v5
        with:
          go-version: "1.26"
          cache: false
      - run: go install github.com/occubench/occubench/cmd/bench@latest
      - name: Install HIP, and PostgreSQL for bench's private database
        run: sudo apt-get update && sudo apt-get install -y hipcc llvm postgresql
      - name: Build both sides
        run: |
          git worktree add "$RUNNER_TEMP/base" HEAD^1
          for tree in "$RUNNER_TEMP/base" .; do
            cmake -S "$tree" -B "$tree/build" -DCMAKE_BUILD_TYPE=Release -DCMAKE_HIP_ARCHITECTURES='gfx90a;gfx1100'
            cmake --build "$tree/build" --parallel
          done
      - name: Read both libraries
        run: |
          # Each side is launched as its own bench.toml says.
          (cd "$RUNNER_TEMP/base" && bench run build/libkernels.so --engine built --corpus kernels --name base)
          bench run build/libkernels.so --engine built --corpus kernels --name head
      - name: Compare and comment
        if: ${{ !cancelled() }} # after a failed build, the comment must not go on showing an earlier pass
        env:
          GITHUB_TOKEN: ${{ github.token }}
          RUN_URL: ${{ github.server_url }}/${{ github.repository }}/actions/runs/${{ github.run_id }}
        run: bench comment base head --config bench.base.toml --report occupancy.html --link "$RUN_URL" --reproduce 'bench diff base/build/libkernels.so build/libkernels.so'
      - uses: actions/upload-artifact@v4
        if: ${{ !cancelled() }}
        with:
          name: occupancy
          path: occupancy.html
