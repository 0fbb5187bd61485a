#!/usr/bin/env bash
# Wine, MinGW, and Rust's standard library for Windows and macOS. That is built from conda-forge's copy of its source,
# so that CI needs only the package registries.
set -euo pipefail
# shellcheck source=.ci/peers/lib.sh
source "$(dirname "$0")/lib.sh"

# Without its preloader, wine now and then finds the heap on an address that Windows fixes, and cannot start a process.
packages=(wine wine64 wine64-preloader gcc-mingw-w64-x86-64-posix)
dpkg -s "${packages[@]}" >/dev/null 2>&1 ||
  { apt-get update -qq && apt-get install -y -qq --no-install-recommends "${packages[@]}" >/dev/null; }

version=$(rustc --version | cut -d' ' -f2)
conda_peer rust-src --no-deps "rust-src=$version"
library="$DSH_GRAPHS_PEERS/rust-src/env/lib/rustlib/src/rust/library"

# sysroot_here RUST_VERSION TARGET build|check. The version makes `once` run it again for another compiler.
sysroot_here() {
  local target=$2 out="lib/rustlib/$2/lib" part
  export RUSTC_BOOTSTRAP=1
  # The last variable keeps these crates apart from the releases of them that we depend on.
  RUSTFLAGS=-Zforce-unstable-if-unmarked CARGO_PROFILE_RELEASE_OPT_LEVEL=1 __CARGO_DEFAULT_LIB_METADATA=sysroot \
    cargo "$3" --quiet --locked --release --manifest-path "$library/sysroot/Cargo.toml" --target "$target" \
    --target-dir build || return
  mkdir -p "$out"
  find "build/$target/release/deps" -name 'lib*.r*' -exec mv -t "$out" {} + && rm -r build || return
  [[ $target == *-windows-gnu ]] || return 0
  for part in rsbegin rsend; do
    rustc --target "$target" --emit obj -o "$out/$part.o" "$library/rtstartup/$part.rs" || return
  done
}

once std-windows sysroot_here "$version" x86_64-pc-windows-gnu build
once std-macos sysroot_here "$version" aarch64-apple-darwin check
