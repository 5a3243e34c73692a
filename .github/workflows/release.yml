name: Release
on:
  push:
    tags: ['v*']
permissions:
  contents: read

jobs:
  packages:
    runs-on: ubuntu-latest
    container:
      # The Debian packages depend on the libraries of the release that builds them.
      image: debian:12
      # The check mounts /proc in the systems that it installs into.
      options: --privileged
    steps:
      - run: apt-get update && apt-get install -y --no-install-recommends git ca-certificates
      - uses: actions/checkout@v4
      - run: git config --global --add safe.directory "$GITHUB_WORKSPACE"
      - name: Check that the tag is the version
        run: |
          grep -F "project(Roofwalk VERSION ${GITHUB_REF_NAME#v} " CMakeLists.txt || {
            echo "::error::The tag $GITHUB_REF_NAME is not the version in CMakeLists.txt."
            exit 1
          }
      - uses: mamba-org/setup-micromamba@v2
        with:
          micromamba-binary-path: /usr/local/bin/micromamba
          init-shell: none
      - run: ./dev test
      - run: ./dev package deb wheel archive
      - run: ./dev package --check
      - uses: actions/upload-artifact@v4
        with:
          name: packages
          path: build/packages/roofwalk*

  release:
    needs: packages
    runs-on: ubuntu-latest
    permissions:
      contents: write
    steps:
      - uses: actions/download-artifact@v4
        with:
          name: packages
      - run: sha256sum roofwalk* >SHA256SUMS
      - run: gh release create "$GITHUB_REF_NAME" --draft --verify-tag --generate-notes roofwalk* SHA256SUMS
        env:
          GH_TOKEN: ${{ github.token }}
          GH_REPO: ${{ github.repository }}
