name: CI

on:
  push:
    branches: [main]
  pull_request:

permissions:
  contents: read

jobs:
  test-and-pack:
    name: ${{ matrix.os }}
    runs-on: ${{ matrix.os }}
    timeout-minutes: 90
    strategy:
      fail-fast: false
      matrix:
        include:
          - os: ubuntu-latest
            suites: lint rust host clients install
          # The scripted sessions of the other suites assume Linux.
          - os: macos-latest
            suites: rust
          - os: windows-latest
            suites: rust
    defaults:
      run:
        shell: bash
    steps:
      - uses: actions/checkout@v4
      - uses: actions/setup-node@v4
        with:
          node-version: 24
      - run: npm install --global pnpm@10
      - run: rustup toolchain install 1.95 --profile default && rustup default 1.95
      - run: .ci/run ${{ matrix.suites }}
      - name: Pack each bundle and smoke-test it in the real host
        run: for name in canary arg-guard automode all; do cargo xtask release "$name"; done
      - uses: actions/upload-artifact@v4
        with:
          name: bundles-${{ runner.os }}-${{ runner.arch }}
          path: dist/
          if-no-files-found: error
