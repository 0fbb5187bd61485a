#!/usr/bin/env bash
# Graphify in the two versions that we read from and write for, and the accuracy corpora.
set -euo pipefail
# shellcheck source=.ci/peers/lib.sh
source "$(dirname "$0")/lib.sh"

pip_peer graphify-latest 'graphifyy[mcp]==0.9.113'
pip_peer graphify-0.9.57 'graphifyy[mcp]==0.9.57'

corpora="$DSH_GRAPHS_PEERS/corpora"
if [ ! -d "$corpora/gin" ] || [ ! -d "$corpora/zstd" ]; then apt-get update -qq; fi
python3 "$(dirname "$0")/../../benches/accuracy/corpora.py" "$corpora" --use accuracy >/dev/null

# The projects on which tests/tests/graphify/search.rs scores search.
benches="$(dirname "$0")/../../benches"
searched="$DSH_GRAPHS_PEERS/search-corpora"
if [ ! -d "$searched/gin-1.8.1" ]; then apt-get update -qq; fi
python3 "$benches/accuracy/corpora.py" "$searched" clap_builder-4.2.0 gin-1.8.1 jsoup-1.15.3 rxjs-6.4.0 \
  pytest-4.4.0 pytest-5.4.0 pytest-6.2.0 sphinx-3.0.0 sphinx-3.3.0 --manifest "$benches/search/corpora.json" >/dev/null
