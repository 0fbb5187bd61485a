#!/usr/bin/env bash
# What builds the wheels, what users install them with, and the linter of the workflows.
set -euo pipefail
# shellcheck source=.ci/peers/lib.sh
source "$(dirname "$0")/lib.sh"

pip_peer packaging maturin==1.17.3 uv==0.14.0 pipx==1.22.0
conda_peer actionlint --no-deps actionlint=1.7.12
