name: Release

on:
  push:
    tags: ["v*"]
  workflow_dispatch:

permissions:
  contents: read

jobs:
  build:
    strategy:
      matrix:
        runner: [ubuntu-24.04, ubuntu-24.04-arm]
    runs-on: ${{ matrix.runner }}
    # The oldest supported release, since the packages need at least its C library.
    container: debian:12
    timeout-minutes: 90
    steps:
      - uses: actions/checkout@v4
      - name: Build the tarball, the wheel and the Debian packages
        run: scripts/release dist
      - name: Check that the tag is the version
        if: github.ref_type == 'tag'
        run: test -f "dist/gpureplay-${GITHUB_REF_NAME#v}.tar.xz"
      - name: Record and replay a model with the wheel
        run: |
          python3 -m venv /tmp/venv
          /tmp/venv/bin/pip install dist/*.whl
          export PATH="/tmp/venv/bin:$PATH" XDG_CACHE_HOME=/tmp/empty
          tests=$PWD/tests
          cd "$(mktemp -d)"
          python "$tests/frontends/onnx/small.py" classifier
          python "$tests/package/sample.py" classifier
          "$tests/package/use-installed" python
      - uses: actions/upload-artifact@v4
        with:
          name: ${{ matrix.runner }}
          path: dist

  draft:
    if: github.ref_type == 'tag'
    needs: build
    runs-on: ubuntu-24.04
    permissions:
      contents: write
    steps:
      - uses: actions/download-artifact@v4
      - name: Draft the release
        env:
          GH_TOKEN: ${{ github.token }}
          GH_REPO: ${{ github.repository }}
        run: |
          mkdir dist
          cp ubuntu-24.04/*.tar.xz ubuntu-*/*.whl ubuntu-*/*.deb dist
          (cd dist && sha256sum -- *) >SHA256SUMS
          gh release create "$GITHUB_REF_NAME" --draft --verify-tag --notes "See NEWS." dist/* SHA256SUMS
