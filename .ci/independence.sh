#!/usr/bin/env bash
# No library depends on another, the light builds stay light, and a binary built alone pulls in only what it uses.
set -euo pipefail

# without PATTERN CARGO_TREE_ARGUMENT...: fails if a dependency's name matches.
without() {
  local names
  names=$(cargo tree --locked --edges normal,build --prefix none "${@:2}" | tail -n +2 | cut -d' ' -f1 | sort -u)
  if grep -E "^($1)\$" <<<"$names"; then
    echo "these must not be dependencies of: ${*:2}" >&2
    return 1
  fi
}

for library in dsh-graphify-core dsh-knowledge-core dsh-cbm-bridge dsh-nebula-client; do
  without 'dsh-.*' -p "$library" --all-features
done
without 'tokio' -p dsh-graphify-core -p dsh-knowledge-core
without 'tree-sitter.*' -p dsh-graphify-core --no-default-features
without 'tokio|tonic|arrow.*' -p dsh-nebula-client --no-default-features

alone=(-p dsh-graphs --no-default-features --features)
without 'dsh-knowledge-core|tonic|rustls' "${alone[@]}" graphify
without 'dsh-(graphify-core|cbm-bridge|nebula-client)' "${alone[@]}" knowledge
without 'dsh-(graphify-core|knowledge-core|nebula-client)|rmcp' "${alone[@]}" cbm
without 'dsh-(graphify-core|knowledge-core|cbm-bridge)' "${alone[@]}" nebula
