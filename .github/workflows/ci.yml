name: CI

on:
  push:
    branches: [main]
  pull_request:

permissions:
  contents: read

concurrency:
  group: ${{ github.workflow }}-${{ github.ref }}
  cancel-in-progress: true

jobs:
  test:
    runs-on: ubuntu-24.04
    # The managed toolchains and the shipped known failures are those of Debian 12.
    container:
      image: python:3.11-bookworm
      options: --init
    timeout-minutes: 30
    env:
      LAYERS_TOOLCHAIN_DIR: /opt/layers-toolchains
    steps:
      - uses: actions/checkout@v4
      - name: Keep the toolchains
        uses: actions/cache@v4
        with:
          path: /opt/layers-toolchains
          key: toolchains-${{ hashFiles('layers/toolchains/**', 'Makefile') }}
      - run: .ci/run
      - name: Annotate the failures of the shipped cases
        if: ${{ !cancelled() }}
        run: |
          if [ -f .venv/stack.json ]; then
            .venv/bin/layers report .venv/stack.json --github
          fi
