#!/usr/bin/env bash
# Graphify in the two versions that we read from and write for, and the accuracy corpora.
set -euo pipefail
# shellcheck source=.ci/peers/lib.sh
source "$(dirname "$0")/lib.sh"

pip_peer graphify-latest 'graphifyy[mcp]==0.9.113'
pip_peer graphify-0.9.57 'graphifyy[mcp]==0.9.57'

corpora="$DSH_GRAPHS_PEERS/corpora"
if [ ! -d "$corpora/gin" ] || [ ! -d "$corpora/jsoup" ]; then apt-get update -qq; fi
python3 "$(dirname "$0")/../../benches/accuracy/corpora.py" "$corpora" --use accuracy >/dev/null
