#!/usr/bin/env bash
# Builds this machine's wheel and npm packages in target/packages, for the tests that install them.
# Arguments go to maturin. Without `--release` the binaries are not optimized.
set -euo pipefail
cd "$(dirname "$0")/../packaging"
# shellcheck source=.ci/peers/lib.sh
source ../.ci/peers/lib.sh

out=../target/packages
rm -rf "$out"
python3 licenses.py
"$DSH_GRAPHS_PEERS/packaging/bin/maturin" build --out "$out" --compression-level 1 "$@"
python3 npm.py "$out"
