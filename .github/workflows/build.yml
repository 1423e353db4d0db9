name: Test and package

on:
  push:
    branches: [main]
    tags: ['v*']
  pull_request:

permissions:
  contents: read

defaults:
  run:
    shell: bash

env:
  RUSTUP_TOOLCHAIN: '1.95.0'

jobs:
  test:
    strategy:
      fail-fast: false
      matrix:
        system: [ubuntu-22.04, macos-latest, windows-latest]
    runs-on: ${{ matrix.system }}
    timeout-minutes: 90
    steps:
      - uses: actions/checkout@v4
      - uses: actions/setup-node@v4
        with:
          node-version: 22
      - run: rustup toolchain install "$RUSTUP_TOOLCHAIN" --profile minimal --component clippy,rustfmt
      - uses: Swatinem/rust-cache@v2
      # The real node needs cgroup v1, which these machines lack.
      - run: scripts/test

  package:
    needs: test
    strategy:
      fail-fast: false
      matrix:
        include:
          - { system: ubuntu-22.04, bundles: deb rpm appimage }
          - { system: macos-latest, bundles: dmg }
          - { system: windows-latest, bundles: nsis }
    runs-on: ${{ matrix.system }}
    timeout-minutes: 90
    steps:
      - uses: actions/checkout@v4
      - uses: actions/setup-node@v4
        with:
          node-version: 22
      - run: rustup toolchain install "$RUSTUP_TOOLCHAIN" --profile minimal
      - uses: Swatinem/rust-cache@v2
      - run: scripts/package ${{ matrix.bundles }}
      - uses: actions/upload-artifact@v4
        with:
          name: kubetend-${{ runner.os }}
          if-no-files-found: error
          path: |
            target/release/bundle/deb/*.deb
            target/release/bundle/rpm/*.rpm
            target/release/bundle/appimage/*.AppImage
            target/release/bundle/dmg/*.dmg
            target/release/bundle/nsis/*.exe
