#!/usr/bin/env bash
# Node 22, the MCP inspector, the linters, and strace to make system calls fail.
set -euo pipefail
# shellcheck source=.ci/peers/lib.sh
source "$(dirname "$0")/lib.sh"

# The program ends up in node/node_modules/node/bin.
npm_peer node "node@npm:node-linux-$(node -p process.arch)@22.24.0"
npm_peer inspector @modelcontextprotocol/inspector@2.12.0
pip_peer python-lint ruff==0.17.8 mypy==2.5.0
pip_peer typos typos==1.53.0
conda_peer cargo-deny cargo-deny=0.19.0
apt_peer shellcheck strace
