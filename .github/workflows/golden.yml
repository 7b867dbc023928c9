name: Golden hashes

on: [push, pull_request]

permissions:
  contents: read

jobs:
  golden:
    strategy:
      fail-fast: false
      matrix:
        os: [ubuntu-latest, macos-latest, windows-latest]
    runs-on: ${{ matrix.os }}
    timeout-minutes: 45
    steps:
      - uses: actions/checkout@v4
      - run: rustup toolchain install stable --profile minimal --no-self-update
      - name: Every backend gives the golden hashes
        run: cargo +stable run --locked --release --bin golden -- ${{ matrix.os }}
      - name: Stored tapes replay exactly
        run: cargo +stable test --locked -p maul-tests --test suites formats
