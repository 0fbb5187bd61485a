#!/usr/bin/env bash
# DeepSeek Harness 0.1 and 0.2, the pnpm that `dsh plugin add` runs, and `ip` for the network namespace that they run in.
set -euo pipefail
# shellcheck source=.ci/peers/lib.sh
source "$(dirname "$0")/lib.sh"

# npm takes minutes to resolve DSH's peer dependencies, so they are named here. DSH does not boot on a newer Cordis.
version=0.1.0-rc.8
npm_peer dsh --legacy-peer-deps pnpm@10 "@deepseek-ai/dsh@$version" @deepseek-ai/cordis@4.0.1 \
  @deepseek-ai/cordis-plugin-{hmr@1.0.16,loader@1.0.2,include@1.0.6,timer@1.1.3,group@1.0.1} \
  @deepseek-ai/dsh-{invariants,scope,fs,atomic-write,shell,bash-local,sandbox,compaction,workflow}@"$version" \
  @deepseek-ai/dsh-{code-runtime,timeout,session-telemetry,anonymous-user-id,output-retention}@"$version" \
  @deepseek-ai/dsh-{session-title-llm,spill,subagent-in-process-driver}@"$version"

# npm has no later version in a form that installs.
pip_peer dsh-0.2 deepseek-harness-runtime-bin==0.2.1rc2
# It runs the programs of PTC mode only in a sandbox.
apt_peer iproute2 bubblewrap
