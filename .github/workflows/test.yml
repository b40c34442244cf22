name: test

on:
  push:
    branches: [main]
  pull_request:
  workflow_dispatch:

permissions:
  contents: read

concurrency:
  group: ${{ github.workflow }}-${{ github.ref }}
  cancel-in-progress: true

env:
  NEWSREC_QUIET: "1"
  PIP_NO_CACHE_DIR: "1" # torch for Linux is several gigabytes

jobs:
  # What `make test` does, on the system that the stored outputs come from.
  stored-outputs:
    runs-on: ubuntu-latest
    timeout-minutes: 90
    steps:
      - uses: actions/checkout@v5
      - uses: actions/setup-python@v6
        with:
          python-version-file: .python-version
      - run: make test PYTHON=python

  # Elsewhere a lesson must pass its own checks, but need not repeat every stored character.
  systems:
    strategy:
      fail-fast: false
      matrix:
        os: [macos-latest, windows-latest]
    runs-on: ${{ matrix.os }}
    timeout-minutes: 120
    steps:
      - uses: actions/checkout@v5
      - uses: actions/setup-python@v6
        with:
          python-version-file: .python-version
      - run: python scripts/build_gensim.py
      - run: python -m pip install --requirement requirements.txt --editable .
      - run: python -m pytest
      - run: newsrec run

  # From a wheel and from a git URL, in a new environment, with the newest dependencies.
  installed:
    strategy:
      fail-fast: false
      matrix:
        os: [ubuntu-latest, macos-latest, windows-latest]
    runs-on: ${{ matrix.os }}
    timeout-minutes: 45
    steps:
      - uses: actions/checkout@v5
        with:
          fetch-depth: 0 # pip clones this checkout
      - uses: actions/setup-python@v6
        with:
          python-version-file: .python-version
      - run: python -m pip install hatchling hypothesis pytest
      - run: python -m pytest -m slow tests/test_installed.py

  # The route without make.
  conda:
    runs-on: windows-latest
    timeout-minutes: 45
    steps:
      - uses: actions/checkout@v5
      - uses: mamba-org/setup-micromamba@v2
        with:
          environment-file: environment.yml
          init-shell: powershell
      - run: newsrec run 00 01
        shell: pwsh
