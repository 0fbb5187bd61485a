# Tests, builds and packs the four programs. A tag also publishes them. docs/contributing/releasing.md has the steps.
name: Release

on:
  push:
    tags: ['v*']
  workflow_dispatch:

permissions:
  contents: read

defaults:
  run:
    shell: bash

env:
  RUST_VERSION: 1.95.0

jobs:
  test:
    strategy:
      fail-fast: false
      matrix:
        runner: [ubuntu-24.04, macos-15, windows-2025]
    runs-on: ${{ matrix.runner }}
    steps:
      - uses: actions/checkout@v5
      - run: rustup default "$RUST_VERSION"
      - run: cargo test --locked --workspace --exclude dsh-graphs-fuzz --no-fail-fast

  wheel:
    strategy:
      fail-fast: false
      matrix:
        include:
          - { runner: ubuntu-24.04, target: x86_64-unknown-linux-gnu }
          - { runner: ubuntu-24.04-arm, target: aarch64-unknown-linux-gnu }
          - { runner: macos-15, target: aarch64-apple-darwin }
          - { runner: macos-15-intel, target: x86_64-apple-darwin }
          - { runner: windows-2025, target: x86_64-pc-windows-msvc }
    runs-on: ${{ matrix.runner }}
    env:
      # Link the copies in the crates, and not what the runner happens to have.
      LIBZ_SYS_STATIC: 1
      LIBGIT2_NO_PKG_CONFIG: 1
    steps:
      - uses: actions/checkout@v5
      - run: rustup default "$RUST_VERSION"
      - uses: astral-sh/setup-uv@v7
      - run: uv run --no-project packaging/licenses.py
      - uses: PyO3/maturin-action@v1
        with:
          maturin-version: v1.17.3
          rust-toolchain: ${{ env.RUST_VERSION }}
          working-directory: packaging
          target: ${{ matrix.target }}
          # Linux builds in a container with glibc 2.17, and maturin refuses a binary that needs more.
          manylinux: '2_17'
          docker-options: -e LIBZ_SYS_STATIC -e LIBGIT2_NO_PKG_CONFIG
          args: --release --out ../dist
      - name: Try the wheel
        run: |
          uv tool install dist/*.whl
          programs=$(uv tool dir --bin)
          "$programs/dsh-graphify" -C cbm-bridge callers Supervisor
          "$programs/dsh-knowledge" --root "$RUNNER_TEMP/vault" save "Tides rise twice a day."
          "$programs/dsh-knowledge" --root "$RUNNER_TEMP/vault" search tide | grep Tides
          "$programs/dsh-nebula" decode nebula-client/tests/vectors/45_show_graphs.bin | grep movie
          "$programs/dsh-cbm" --version
      - uses: actions/upload-artifact@v4
        with:
          name: wheel-${{ matrix.target }}
          path: dist

  pack:
    needs: wheel
    runs-on: ubuntu-24.04
    steps:
      - uses: actions/checkout@v5
      - uses: actions/download-artifact@v5
        with:
          pattern: wheel-*
          merge-multiple: true
          path: dist
      - name: Check that the tag is the version
        if: github.ref_type == 'tag'
        run: ls dist/dsh_graphs-"${GITHUB_REF_NAME#v}"-*.whl
      - run: python3 packaging/npm.py dist
      - uses: actions/upload-artifact@v4
        with:
          name: packages
          path: dist

  publish:
    if: github.ref_type == 'tag'
    needs: [test, pack]
    strategy:
      fail-fast: false
      matrix:
        registry: [pypi, npm, github]
    runs-on: ubuntu-24.04
    environment: release
    permissions:
      contents: write
      id-token: write
    steps:
      - uses: actions/download-artifact@v5
        with:
          name: packages

      - if: matrix.registry == 'pypi'
        uses: astral-sh/setup-uv@v7
      - if: matrix.registry == 'pypi'
        run: uv publish --trusted-publishing always ./*.whl

      - if: matrix.registry == 'npm'
        env:
          NPM_TOKEN: ${{ secrets.NPM_TOKEN }}
        # The binaries go first, so that no plugin is ever installed without its own. A second run skips what is there.
        run: |
          registry=$(npm config get registry)
          npm config set "${registry#https:}:_authToken" "$NPM_TOKEN"
          for tarball in ./npm/binaries/*.tgz ./npm/plugins/*.tgz; do
            package=$(tar -xOf "$tarball" package/package.json | jq -r '.name + "@" + .version')
            [ -n "$(npm view "$package" version 2>/dev/null)" ] || npm publish "$tarball"
          done

      - if: matrix.registry == 'github'
        env:
          GH_TOKEN: ${{ github.token }}
          GH_REPO: ${{ github.repository }}
        run: gh release create "$GITHUB_REF_NAME" --draft --verify-tag --generate-notes ./*.whl ./npm/binaries/*.tgz
