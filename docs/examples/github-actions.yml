# Copy this to .github/workflows/ in your compiler's repository, and adapt the marked steps.
name: layers

on:
  push:
    branches: [main]
  pull_request:

permissions:
  contents: read

env:
  # Adapt: what pip should install, such as the address of a checkout or a wheel of layers.
  LAYERS_PACKAGE: ./third_party/layers

jobs:
  shard:
    runs-on: ubuntu-24.04
    container:
      image: python:3.11-bookworm
      options: --init
    strategy:
      fail-fast: false
      matrix:
        shard: [1, 2, 3, 4]
    env:
      LAYERS_CACHE_DIR: /opt/layers/cache
      LAYERS_TOOLCHAIN_DIR: /opt/layers/toolchains
    steps:
      - uses: actions/checkout@v4
      - run: pip install "$LAYERS_PACKAGE"
      - name: Keep the toolchain
        uses: actions/cache@v4
        with:
          path: /opt/layers/toolchains
          key: layers-llvm-19
      - run: layers toolchain install llvm-19
      # Adapt: build the compiler that layers.toml names.
      - name: Build the compiler
        run: |
          apt-get update && apt-get install -y cmake
          cmake -B build && cmake --build build --parallel
      # A cache is never updated under one key, so each run restores the newest and saves its own.
      - uses: actions/cache/restore@v4
        id: verdicts
        with:
          path: /opt/layers/cache
          key: layers-verdicts-${{ matrix.shard }}-${{ github.run_id }}-${{ github.run_attempt }}
          restore-keys: layers-verdicts-${{ matrix.shard }}-
      - run: layers run --shard ${{ matrix.shard }}/${{ strategy.job-total }} --json shard-${{ matrix.shard }}.json
      - uses: actions/cache/save@v4
        if: ${{ !cancelled() && steps.verdicts.outcome == 'success' }}
        with:
          path: /opt/layers/cache
          key: ${{ steps.verdicts.outputs.cache-primary-key }}
      - uses: actions/upload-artifact@v4
        if: ${{ !cancelled() }}
        with:
          name: shard-${{ matrix.shard }}
          path: shard-${{ matrix.shard }}.json
          overwrite: true

  # Make this job the required check. It fails if a case fails or a shard is missing.
  verdict:
    needs: shard
    if: ${{ !cancelled() }}
    runs-on: ubuntu-24.04
    container: python:3.11-bookworm
    steps:
      - uses: actions/checkout@v4
      - run: pip install "$LAYERS_PACKAGE"
      - uses: actions/download-artifact@v4
        with:
          pattern: shard-*
          path: shards
          merge-multiple: true
      - run: layers report shards/*.json --github --html report.html --junit junit.xml
      - uses: actions/upload-artifact@v4
        if: ${{ !cancelled() }}
        with:
          name: layers-report
          path: |
            report.html
            junit.xml
          overwrite: true
