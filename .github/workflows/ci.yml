name: CI

on:
  push:
  pull_request:

permissions:
  contents: read

jobs:
  check:
    runs-on: ubuntu-latest
    container: debian:12
    timeout-minutes: 60
    steps:
      - name: Install git, so that the checkout is a repository
        run: apt-get update && apt-get install -y --no-install-recommends ca-certificates curl git xz-utils
      - uses: actions/checkout@v4
      # The real traces are not distributed with the project, and a skipped test fails.
      # docs/internals/hacking.md says what the archive holds.
      - name: Fetch the real traces
        env:
          ARCHIVE: ${{ secrets.GR_SHARED_URL }}
        run: |
          [ -n "$ARCHIVE" ] || { echo "set the secret GR_SHARED_URL; see docs/internals/hacking.md" >&2; exit 1; }
          mkdir ../shared && curl -fsSL "$ARCHIVE" | tar -xJ -C ../shared
      - name: Build, lint and test
        run: |
          git config --global --add safe.directory "$PWD"
          .ci/run
