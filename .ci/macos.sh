#!/usr/bin/env bash
# Type-checks and lints the libraries, the binaries and the tests for macOS. Nothing is linked or run.
set -euo pipefail
cd "$(dirname "$0")/.."
# shellcheck source=.ci/peers/lib.sh
source .ci/peers/lib.sh

export CARGO_TARGET_AARCH64_APPLE_DARWIN_RUSTFLAGS="--sysroot=$DSH_GRAPHS_PEERS/std-macos"
# Apple's headers are not ours to have, so the C of our dependencies is left out.
export CC_aarch64_apple_darwin="$PWD/.ci/empty-cc.sh"
cargo clippy --locked --target aarch64-apple-darwin --workspace --exclude dsh-graphs-fuzz --exclude dsh-graphs-benches \
  --tests "$@" -- -D warnings
