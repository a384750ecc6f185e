# Builds each wheel with its system's own compiler, and runs the tests against it. The wheels are
# kept as artifacts of the run; nothing is published.
name: Wheels

on:
  push:
    branches: [main]
  pull_request:
  workflow_dispatch:

permissions:
  contents: read

jobs:
  wheels:
    name: ${{ matrix.build }}
    runs-on: ${{ matrix.runner }}
    timeout-minutes: 90
    strategy:
      fail-fast: false
      matrix:
        include:
          - { runner: ubuntu-24.04, build: manylinux_x86_64 }
          - { runner: ubuntu-24.04, build: musllinux_x86_64 }
          - { runner: ubuntu-24.04-arm, build: manylinux_aarch64 }
          - { runner: windows-2022, build: win_amd64 }
          - { runner: macos-15, build: macosx_arm64 }
          - { runner: macos-15-intel, build: macosx_x86_64 }
    steps:
      - uses: actions/checkout@v5
        with:
          persist-credentials: false
      - uses: pypa/cibuildwheel@v3.2.1
        env:
          # One wheel serves every later Python. It is built with the first and tested on both.
          CIBW_BUILD: cp311-${{ matrix.build }} cp314-${{ matrix.build }}
          CIBW_TEST_REQUIRES: fsspec hypothesis numpy pytest pytest-xdist
          # With CI set, a test that lacks a real toolchain would fail instead of skipping.
          CIBW_TEST_ENVIRONMENT: CI=""
          CIBW_TEST_COMMAND: python -X utf8 -m pytest --quiet --numprocesses=auto {project}/tests
      - uses: actions/upload-artifact@v4
        with:
          name: wheel-${{ matrix.build }}
          path: wheelhouse/*.whl

  sdist:
    runs-on: ubuntu-24.04
    steps:
      - uses: actions/checkout@v5
        with:
          persist-credentials: false
      - run: pipx run build --sdist
      - uses: actions/upload-artifact@v4
        with:
          name: sdist
          path: dist/*.tar.gz
