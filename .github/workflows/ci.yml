name: CI

on:
  push:
    branches: [main]
    tags: ["v*"]
  pull_request:

permissions:
  contents: read

defaults:
  run:
    shell: bash

jobs:
  test:
    strategy:
      fail-fast: false
      matrix:
        os: [ubuntu-24.04, macos-15, windows-2025]
    runs-on: ${{ matrix.os }}
    timeout-minutes: 45
    steps:
      - uses: actions/checkout@v4
      - uses: actions/setup-python@v5
        with:
          python-version: "3.11"
      - run: rustup update stable
      - name: Install what the tests need and Ubuntu lacks
        if: runner.os == 'Linux'
        run: |
          sudo apt-get update -qq
          sudo apt-get install -qq --no-install-recommends mono-mcs golang-go
          sudo sysctl kernel.apparmor_restrict_unprivileged_userns=0
      - run: cargo fmt --check
      - run: cargo clippy --locked --workspace --bins --tests --examples -- -D warnings
      - run: cargo test --locked --no-fail-fast

  # The files are kept with the workflow's run. Nothing is published.
  package:
    if: startsWith(github.ref, 'refs/tags/')
    needs: test
    strategy:
      matrix:
        os: [ubuntu-24.04, ubuntu-24.04-arm, macos-15, macos-15-intel, windows-2025]
    runs-on: ${{ matrix.os }}
    timeout-minutes: 45
    env:
      NAME: referee-${{ github.ref_name }}
      PYTHON: python
    steps:
      - uses: actions/checkout@v4
      - uses: actions/setup-python@v5
        with:
          python-version: "3.11"
      - run: rustup update stable
      - name: Link the C runtime in, as not every Windows has it
        if: runner.os == 'Windows'
        run: echo "RUSTFLAGS=-C target-feature=+crt-static" >> "$GITHUB_ENV"
      - run: .ci/wheel
      - name: Play a match with the wheel
        run: |
          python -m pip install --no-index target/wheels/*.whl
          referee match parity hunt
      - name: Put the wheel's binary in an archive
        run: |
          folder=$NAME-$RUNNER_OS-$RUNNER_ARCH
          python -m zipfile --extract target/wheels/*.whl unpacked
          mkdir "$folder"
          cp unpacked/*.data/scripts/referee* LICENSE README.md protocol.md "$folder"
          chmod +x "$folder"/referee*
          if [[ $RUNNER_OS == Windows ]]; then
            python -m zipfile --create "target/wheels/$folder.zip" "$folder"
          else
            tar -czf "target/wheels/$folder.tar.gz" "$folder"
          fi
      - uses: actions/upload-artifact@v4
        with:
          name: referee-${{ matrix.os }}
          path: target/wheels/*
          if-no-files-found: error
