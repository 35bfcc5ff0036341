#!/usr/bin/env bash
# Builds, serves and tests Backedge. Given Rust and Node, it installs everything else under .tools and node_modules.
#
#   ./x serve [TRUNK OPTIONS]   build the playground and serve it
#   ./x build                   build the playground into dist/
#   ./x package                 build the site and the binary as one archive, under target/archives
#   ./x test                    every lint and every test
#   ./x lint                    the lints alone
#   ./x e2e [PLAYWRIGHT ARGS]   the browser tests alone
#   ./x bench                   every benchmark of docs/performance.md
#   ./x bench FILE... [OPTIONS] time the command line beside opt-22, on your own files
#   ./x bench-page [PART...]    time the page in Chromium
#   ./x soak [SEEDS] [FILTER]   random pipelines over many programs, with every check on
#   ./x fuzz [SECONDS] [TARGET...] fuzz the readers and the passes, for so long each
#   ./x COMMAND...              any command, with the wasm toolchain on PATH
set -euo pipefail
cd "$(dirname "$0")"

TOOLS=$PWD/.tools
WASM=wasm32-unknown-unknown
RUST=1.96.0
TRUNK=0.21.14
export PATH="$TOOLS/conda/bin:$TOOLS/bin:$PATH"

run() {
  printf '\n== %s\n' "$*"
  "$@"
}

install_tools() {
  if [ ! -d "$(rustc --print target-libdir --target $WASM 2>/dev/null)" ]; then
    # micromamba comes first: it has Trunk ready built, and rustup hangs where it cannot download.
    if command -v micromamba >/dev/null; then
      run micromamba create -qy -p "$TOOLS/conda" -c conda-forge \
        rust=$RUST rust-std-$WASM=$RUST trunk=$TRUNK binaryen=121
      hash -r
    else
      run rustup target add $WASM
    fi
  fi
  command -v trunk >/dev/null || run cargo install trunk --version $TRUNK --locked --debug --root "$TOOLS"

  cargo fetch --quiet ${CI:+--locked}
  local bindgen
  bindgen=$(cargo pkgid wasm-bindgen)
  bindgen=${bindgen##*@}
  [ "$(wasm-bindgen --version 2>/dev/null)" = "wasm-bindgen $bindgen" ] ||
    run cargo install wasm-bindgen-cli --version "$bindgen" --locked --debug --bin wasm-bindgen --root "$TOOLS"

  [ node_modules/.package-lock.json -nt package-lock.json ] || run npm ci
}

lint() {
  run cargo fmt --all --check
  run cargo clippy --all-targets --features backedge-fuzz/driver --locked -- -D warnings
  run cargo clippy --package backedge-web --package backedge-worker --target $WASM --all-targets --locked -- -D warnings
  run npx biome ci --error-on-warnings
  run npx tsc
}

build() {
  run trunk build --release --locked
}

find_browser() {
  CHROMIUM=${CHROMIUM:-$(command -v chromium-headless-shell || command -v chromium || true)}
  FIREFOX=${FIREFOX:-$(command -v firefox-esr || command -v firefox || true)}
  export CHROMIUM FIREFOX
  [ -n "$CHROMIUM" ] || run npx playwright install --only-shell chromium
}

browser_tests() {
  find_browser
  build
  run cargo build --bin backedge --locked # The tests compare the page with the command line.
  run npx playwright test "$@"
}

case "${1:-help}" in
  help | -h | --help) sed -n '2,/^set /s/^# \{0,1\}//p' x && exit ;;
  fuzz) exec fuzz/run "${@:2}" ;;
  bench)
    # One at a time, or the libraries' features would differ from those of the binary that ships.
    for package in backedge backedge-bench; do cargo build --release --locked --package $package; done
    [ $# -eq 1 ] || exec target/release/backedge-bench "${@:2}"
    bench/command-line
    exec ./x bench-page
    ;;
esac
install_tools
case "$1" in
  serve) exec trunk serve --release "${@:2}" ;;
  build) build ;;
  package)
    build
    run cargo build --release --locked --package backedge
    run node --import tsx package/main.ts dist "${CARGO_TARGET_DIR:-target}/release/backedge" target/archives
    ;;
  lint) lint ;;
  soak) SEEDS=${2:-1000} exec cargo test --profile quick --package backedge-passes --test it -- --nocapture "soak::${3:-}" ;;
  bench-page)
    find_browser
    build
    run cargo build --profile worker --locked --package backedge-bench-wasm --target $WASM
    run wasm-bindgen --target no-modules --out-dir target/bench target/$WASM/worker/backedge_bench_wasm.wasm
    run bench/workloads
    exec node --import tsx bench/page/main.ts "${@:2}"
    ;;
  e2e) browser_tests "${@:2}" ;;
  test)
    lint
    run cargo test --locked
    browser_tests
    ;;
  *) exec "$@" ;;
esac
