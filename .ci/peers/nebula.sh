#!/usr/bin/env bash
# The official NebulaGraph client, and pexpect to type at the console.
set -euo pipefail
# shellcheck source=.ci/peers/lib.sh
source "$(dirname "$0")/lib.sh"

pip_peer nebula-python nebula5-python==5.3.0 pexpect==4.9.0
