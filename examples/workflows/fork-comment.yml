# Comments on a fork's pull request, with a token that may write. It runs none of the fork's
# code and posts none of its Markdown: it reads two CSV files, and writes the report itself.
name: occupancy-fork-comment

on:
  workflow_run:
    workflows: [occupancy-fork]
    types: [completed]

permissions:
  actions: read
  contents: read
  pull-requests: write

jobs:
  comment:
    if: >-
      (github.event.workflow_run.head_repository.full_name != github.repository || github.event.workflow_run.actor.login == 'dependabot[bot]') &&
      contains(fromJSON('["success", "failure"]'), github.event.workflow_run.conclusion)
    runs-on: ubuntu-24.04
    env:
      GITHUB_TOKEN: ${{ github.token }}
    steps:
      - uses: actions/checkout@v4 # the default branch, for its gates
        with:
          sparse-checkout: bench.toml
          sparse-checkout-cone-mode: false
      - uses: actions/setup-go@v5
        with:
          go-version: "1.26"
          cache: false
      - run: go install github.com/occubench/occubench/cmd/bench@latest
      - run: sudo apt-get update && sudo apt-get install -y postgresql
      - uses: actions/download-artifact@v4
        continue-on-error: true # the comment then says that there is no verdict
        with:
          name: occupancy
          path: ${{ runner.temp }}/occupancy
          run-id: ${{ github.event.workflow_run.id }}
          github-token: ${{ github.token }}
      - name: Comment
        env:
          HEAD: ${{ github.event.workflow_run.head_repository.owner.login }}:${{ github.event.workflow_run.head_branch }}
          HEAD_SHA: ${{ github.event.workflow_run.head_sha }}
          RUN_URL: ${{ github.event.workflow_run.html_url }}
        run: |
          # The number comes from GitHub, since the fork could put any in its artefact.
          pr=$(gh api -X GET "repos/$GITHUB_REPOSITORY/pulls" -f head="$HEAD" \
            --jq 'map(select(.head.sha == env.HEAD_SHA))[0].number // empty')
          [ -n "$pr" ] || exit 0 # closed, or pushed to since
          bench import "$RUNNER_TEMP/occupancy/base.csv" --name base --corpus kernels || true
          bench import "$RUNNER_TEMP/occupancy/head.csv" --name head --corpus kernels --revision "$HEAD_SHA" || true
          bench comment base head --pr "$pr" --link "$RUN_URL" \
            --reproduce 'bench diff kernels --base BASE/bin/llc --head build/bin/llc' || [ $? -eq 1 ]
