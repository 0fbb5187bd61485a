#!/usr/bin/env bash
# Chromium, and the JavaScript tools that package.json pins.
set -euo pipefail
# shellcheck source=.ci/peers/lib.sh
source "$(dirname "$0")/lib.sh"

apt_peer chromium
cd "$(dirname "$0")/../.."
npm install --no-audit --no-fund --loglevel=error
