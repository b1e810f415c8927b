# grverify as a gate, for a project that ships containers. Copy this to .github/workflows/, and
# policy.yaml to ci/. It expects GPUReplay's packages in third-party/; any other install will do.
name: Verify the containers

on:
  push:
  pull_request:

permissions:
  contents: read
  security-events: write

jobs:
  verify:
    runs-on: ubuntu-latest
    container: debian:12
    steps:
      - uses: actions/checkout@v4
      - name: Install GPUReplay
        run: apt-get update && apt-get install -y ./third-party/gpureplay_*.deb ./third-party/libgr0_*.deb
      - name: Verify
        run: grverify --policy ci/policy.yaml --sarif=gr.sarif models/*.gr
      - name: Show the findings on the pull request
        if: always()
        uses: github/codeql-action/upload-sarif@v3
        with:
          sarif_file: gr.sarif
