#!/usr/bin/env bash
# Claude Code, Codex, Gemini CLI and opencode, and `ip` for the network namespace that they run in.
set -euo pipefail
# shellcheck source=.ci/peers/lib.sh
source "$(dirname "$0")/lib.sh"

npm_peer hosts @anthropic-ai/claude-code@2.1.358 @openai/codex@0.177.4 @google/gemini-cli@0.72.0 opencode-ai@1.19.5
apt_peer iproute2
