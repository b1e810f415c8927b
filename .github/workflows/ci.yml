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
    timeout-minutes: 90
    steps:
      - name: Install git, so that the checkout is a repository
        run: apt-get update && apt-get install -y --no-install-recommends ca-certificates git
      - uses: actions/checkout@v4
      # The real traces are not distributed, so the tests that need them skip, and are named.
      - name: Build, lint and test
        run: |
          git config --global --add safe.directory "$PWD"
          .ci/run
