name: CI

on:
  push:
  pull_request:

permissions:
  contents: read

concurrency:
  group: ${{ github.workflow }}-${{ github.ref }}
  cancel-in-progress: ${{ github.event_name == 'pull_request' }}

jobs:
  checks:
    runs-on: ubuntu-24.04
    timeout-minutes: 90
    env:
      # The runner comes with Chrome and a step adds PgBouncer, so .ci/run has nothing to install as root.
      CHROMIUM: google-chrome
    steps:
      - uses: actions/checkout@v5
        with:
          persist-credentials: false
      - name: Install Rust
        run: |
          rustup toolchain install 1.95 --profile minimal --component clippy,rustfmt
          rustup default 1.95
      - name: Keep crates, Postgres, the model and test tools between runs
        uses: actions/cache@v4
        with:
          path: |
            ~/.cargo/registry
            ~/.cache/wuzzy
          key: downloads-${{ hashFiles('Cargo.lock', 'dev/peers/*/package.json') }}
          restore-keys: downloads-
      - run: sudo apt-get update -qq && sudo apt-get install -qq --yes pgbouncer
      - run: .ci/run

  images:
    needs: checks
    if: >-
      github.event_name == 'push' &&
      (github.ref == format('refs/heads/{0}', github.event.repository.default_branch) ||
       startsWith(github.ref, 'refs/tags/v'))
    runs-on: ubuntu-24.04
    timeout-minutes: 90
    permissions:
      contents: read
      packages: write
    strategy:
      # In turn, so that the sites take the backend's build from the cache.
      max-parallel: 1
      matrix:
        image: [backend, frontend, admin]
    steps:
      - uses: actions/checkout@v5
        with:
          persist-credentials: false
      - uses: docker/setup-buildx-action@v3
      - uses: docker/login-action@v3
        with:
          registry: ghcr.io
          username: ${{ github.actor }}
          password: ${{ secrets.GITHUB_TOKEN }}
      - id: names
        uses: docker/metadata-action@v5
        with:
          images: ghcr.io/${{ github.repository }}-${{ matrix.image }}
          flavor: latest=false
          tags: |
            type=raw,value=latest,enable={{is_default_branch}}
            type=sha,format=long,prefix=,enable={{is_default_branch}}
            type=semver,pattern={{version}}
      - uses: docker/build-push-action@v6
        with:
          context: .
          file: deploy/Containerfile
          target: ${{ matrix.image }}
          push: true
          tags: ${{ steps.names.outputs.tags }}
          labels: ${{ steps.names.outputs.labels }}
          cache-from: type=gha
          cache-to: type=gha,mode=max

  release:
    needs: checks
    if: github.event_name == 'push' && startsWith(github.ref, 'refs/tags/v')
    runs-on: ubuntu-24.04
    timeout-minutes: 10
    permissions:
      contents: write
    steps:
      - uses: actions/checkout@v5
        with:
          persist-credentials: false
      # cargo-binstall looks under the tag that the manifest's version names.
      - name: Check that the tag is the version
        run: grep --fixed-strings --line-regexp "version = \"${GITHUB_REF_NAME#v}\"" Cargo.toml
      - name: Open the release
        env:
          GH_TOKEN: ${{ github.token }}
        run: >-
          gh release view "$GITHUB_REF_NAME" ||
          gh release create "$GITHUB_REF_NAME" --verify-tag --notes "CHANGELOG.md has the steps to upgrade."

  programs:
    needs: release
    runs-on: ${{ matrix.runner }}
    timeout-minutes: 90
    permissions:
      contents: write
    strategy:
      fail-fast: false
      matrix:
        include:
          - { target: x86_64-unknown-linux-gnu, runner: ubuntu-24.04 }
          - { target: aarch64-unknown-linux-gnu, runner: ubuntu-24.04-arm }
          - { target: x86_64-apple-darwin, runner: macos-15-intel }
          - { target: aarch64-apple-darwin, runner: macos-15 }
    env:
      TARGET: ${{ matrix.target }}
      BUILD: cargo build --release --locked --target ${{ matrix.target }} -p wuzzy-agent -p wuzzy-api -p wuzzy-cli
    steps:
      - uses: actions/checkout@v5
        with:
          persist-credentials: false
      # A program needs the C library that it was built with or a later one, and Debian 12's is older than the runner's.
      - name: Build on Debian
        if: runner.os == 'Linux'
        run: docker run --rm --volume "$PWD:/src" --workdir /src rust:1.95-bookworm sh -c "$BUILD"
      - name: Build on macOS
        if: runner.os == 'macOS'
        run: |
          rustup toolchain install 1.95 --profile minimal
          rustup default 1.95
          sh -c "$BUILD"
      - run: deploy/package.sh "target/$TARGET/release" "$TARGET" archives
      - name: Add the archives to the release
        env:
          GH_TOKEN: ${{ github.token }}
        run: gh release upload "$GITHUB_REF_NAME" archives/* --clobber
