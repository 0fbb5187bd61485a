#!/usr/bin/env bash
# A real MCP server for the supervisor to run. Graphify's is the other one.
set -euo pipefail
# shellcheck source=.ci/peers/lib.sh
source "$(dirname "$0")/lib.sh"

npm_peer server-everything @modelcontextprotocol/server-everything@2026.8.31
