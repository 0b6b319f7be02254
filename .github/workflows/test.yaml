name: test

on:
  push:
    branches: [main]
  pull_request:
  workflow_call:

permissions:
  contents: read

jobs:
  linux:
    runs-on: ubuntu-latest
    container:
      image: golang:1.26-bookworm # .ci/run installs Debian's packages
      options: --init
    timeout-minutes: 40
    steps:
      - uses: actions/checkout@v4
      - uses: actions/setup-node@v4
        with:
          node-version: 22
      - run: |
          git config --global --add safe.directory "$GITHUB_WORKSPACE"
          apt-get update -qq && apt-get install -qq -y bzip2
      - uses: mamba-org/setup-micromamba@v2
        with:
          init-shell: none
      - uses: dtolnay/rust-toolchain@stable
        with:
          components: rustfmt
      - run: bash .ci/run

  bundles:
    runs-on: ubuntu-latest
    timeout-minutes: 60
    steps:
      - uses: actions/checkout@v4
      - uses: actions/setup-go@v5
        with:
          go-version: "1.26"
      - uses: mlugg/setup-zig@v2
        with:
          version: 0.15.2
      - uses: goreleaser/goreleaser-action@v7
        with:
          version: v2.11.2
          install-only: true
      - run: make release-snapshot
      - uses: actions/upload-artifact@v4
        with:
          name: bundles
          path: dist/*.zip
          retention-days: 3

  # The cross-built programs play a whole task on the system that they are for.
  platforms:
    needs: bundles
    strategy:
      fail-fast: false
      matrix:
        include:
          - { runner: ubuntu-latest, platform: linux_amd64 }
          - { runner: ubuntu-24.04-arm, platform: linux_arm64 }
          - { runner: macos-latest, platform: darwin_arm64 }
          - { runner: macos-15-intel, platform: darwin_amd64 }
          - { runner: windows-latest, platform: windows_amd64 }
    runs-on: ${{ matrix.runner }}
    timeout-minutes: 30
    defaults:
      run:
        shell: bash
    steps:
      - uses: actions/checkout@v4
      - uses: actions/setup-go@v5
        with:
          go-version: "1.26"
      - uses: actions/download-artifact@v4
        with:
          name: bundles
          path: dist
      - run: unzip -q "dist/chainguard_${{ matrix.platform }}.zip" -d dist/bundle
      - run: go test ./test/platform
        env:
          CHAINGUARD_TEST_BUNDLE: ${{ github.workspace }}/dist/bundle
      - name: The first run's scripts, with this system's shell and utilities
        if: runner.os == 'macOS'
        run: go test ./test/bundle
