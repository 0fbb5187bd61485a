#!/usr/bin/env bash
# Builds the binaries and the tests for Windows, and runs them under wine. Arguments go to each test program, and
# each `--test NAME` before them picks one. `.ci/windows.sh check` only compiles.
set -euo pipefail
cd "$(dirname "$0")/.."
# shellcheck source=.ci/peers/lib.sh
source .ci/peers/lib.sh

target=x86_64-pc-windows-gnu
out="$PWD/target/$target"
# Rust's own lld links much faster than MinGW's ld, but must be told where MinGW's libraries are.
flags=(--sysroot "$DSH_GRAPHS_PEERS/std-windows" -Clinker=rust-lld -Clink-self-contained=yes
  -L/usr/x86_64-w64-mingw32/lib "-L$(dirname "$(x86_64-w64-mingw32-gcc -print-libgcc-file-name)")")
export CARGO_TARGET_X86_64_PC_WINDOWS_GNU_RUSTFLAGS="${flags[*]}"
export CARGO_TARGET_X86_64_PC_WINDOWS_GNU_RUNNER=wine
selection=(--locked --target "$target" --workspace --exclude dsh-graphs-fuzz --exclude dsh-graphs-benches)

if [ "${1:-}" = check ]; then
  exec cargo check "${selection[@]}" --tests
fi
tests=()
while [ "${1:-}" = --test ]; do
  tests+=("${@:1:2}")
  shift 2
done
((${#tests[@]})) || tests=(--tests)
cargo build "${selection[@]}" --bins "${tests[@]}"

scratch=$(mktemp -d)
trap 'wineserver --kill; wineserver --wait; rm -rf "$scratch"' EXIT
# Without the two libraries, wine offers to download .NET and a browser. The last would add to the desktop's menus.
export WINEPREFIX="$scratch/wine" WINEDEBUG=-all WINEDLLOVERRIDES="mscoree,mshtml,winemenubuilder.exe=" LC_ALL=C.UTF-8
mkdir "$WINEPREFIX"
wineserver --persistent
wineboot --init
# The tests mix these paths with the checkout's, which have no drive letter.
for variable in TEMP TMP; do
  wine reg add 'HKCU\Environment' /f /v "$variable" /d "Z:${scratch//\//\\}" >/dev/null
done
system="$WINEPREFIX/drive_c/windows/system32"
x86_64-w64-mingw32-gcc -shared -o "$system/bcryptprimitives.dll" .ci/wine/bcryptprimitives.c -ladvapi32
rustc "${flags[@]}" --target "$target" --edition 2024 -o "$system/git.exe" .ci/wine/git.rs

DSH_GRAPHS_BINARIES="Z:${out//\//\\}\\debug" INSTA_WORKSPACE_ROOT="Z:$PWD" \
  cargo test "${selection[@]}" "${tests[@]}" --no-fail-fast -- "$@"
