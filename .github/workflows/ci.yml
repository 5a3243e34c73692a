name: CI
on: [push, pull_request]
permissions:
  contents: read

jobs:
  dev:
    runs-on: ubuntu-latest
    # Debian 12 fixes the versions of clang-format and clang-tidy.
    container: debian:12
    strategy:
      fail-fast: false
      matrix:
        command: [test, test --sanitize, test --threads, test --browser, lint, package deb]
    steps:
      - run: apt-get update && apt-get install -y --no-install-recommends git ca-certificates
      - uses: actions/checkout@v4
      - run: git config --global --add safe.directory "$GITHUB_WORKSPACE"
      - run: ./dev ${{ matrix.command }}
