#!/usr/bin/env bash
# Installs the last commit as a user would, from git and from its packages, and embeds each library.
# It makes two release builds, so it is run before a release and not by .ci/run. Linux only.
set -euo pipefail
repository=$(cd "$(dirname "$0")/.." && pwd)
scratch=$(mktemp -d)
server=
trap '[ -z "$server" ] || kill "$server"; rm -rf "$scratch"' EXIT
export CARGO_TARGET_DIR="${CARGO_TARGET_DIR:-$scratch/target}" CARGO_TERM_QUIET=true
libraries=(dsh-graphify-core dsh-knowledge-core dsh-cbm-bridge dsh-nebula-client)

# says TEXT COMMAND...: fails unless the command succeeds and prints the text.
says() {
  local output
  output=$("${@:2}")
  grep -qF -- "$1" <<<"$output" || { echo "\`${*:2}\` did not print \"$1\": $output" >&2 && return 1; }
}

# embed LIBRARY EXAMPLE FEATURES [DEPENDENCY...]: makes a project of a library's example, and prints its program.
embed() {
  local project="$scratch/embedded-$2"
  cargo new --vcs none "$project"
  cp "$scratch/$1/examples/$2.rs" "$project/src/main.rs"
  (cd "$project" && cargo add --path "$scratch/$1" --features "$3" && for dependency in "${@:4}"; do
    cargo add "${dependency%%/*}" --features "$(cut -s -d/ -f2 <<<"$dependency")"
  done && cargo build)
  echo "$CARGO_TARGET_DIR/debug/embedded-$2"
}

# try ROOT: uses the four binaries below it, and what they carry, in a new home.
try() (
  export PATH="$1/bin:$PATH" HOME="$1/home"
  unset DSH_HOME DSH_KNOWLEDGE_DIR
  cp -r "$scratch/project" "$HOME" && cd "$HOME"
  dsh-graphify build >/dev/null
  says refund dsh-graphify callers settle
  says graph-viewer cat graphify-out/graph.html
  dsh-knowledge save "Tides rise twice a day." >/dev/null
  says Tides dsh-knowledge search tide
  says movie dsh-nebula decode "$scratch/dsh-nebula-client/tests/vectors/45_show_graphs.bin"
  for product in graphify knowledge cbm nebula; do
    says Registered "dsh-$product" install
    says __ModuleLoader__ cat ".dsh/profiles/node_modules/dsh-graphs-$product/client.js"
  done
  says MATCH cat .dsh/profiles/node_modules/dsh-graphs-nebula/gql-query-generator/SKILL.md
)

# fits NAME MEGABYTES [MORE_BYTES]
fits() {
  strip -o "$scratch/stripped" "$scratch/from-packages/bin/$1"
  local bytes=$(($(stat -c %s "$scratch/stripped") - ${3:-0}))
  echo "$1: $bytes bytes stripped${3:+, and $3 of grammars}"
  ((bytes < $2 * 1000000))
}

mkdir "$scratch/project"
printf 'def settle():\n    pass\n\ndef refund():\n    settle()\n' >"$scratch/project/ledger.py"

echo "== packages"
git clone --quiet "$repository" "$scratch/clone"
(cd "$scratch/clone" && cargo package --locked --no-verify "${libraries[@]/#/-p}" -pdsh-graphs)
for package in "${libraries[@]}" dsh-graphs; do
  mkdir "$scratch/$package"
  tar -xf "$CARGO_TARGET_DIR/package/$package"-[0-9]*.crate --touch --strip-components 1 -C "$scratch/$package"
  test -s "$scratch/$package/LICENSE" && test -s "$scratch/$package/README.md" || exit 1
done
cd "$scratch"
for library in "${libraries[@]}"; do
  for features in "" --no-default-features --all-features; do
    cargo build --locked --manifest-path "$library/Cargo.toml" $features
  done
done

echo "== from git"
cargo install --locked --root from-git --git "file://$repository" --rev "$(git -C "$repository" rev-parse HEAD)" dsh-graphs
try "$scratch/from-git"

echo "== from the packages"
patches=()
for library in "${libraries[@]}"; do
  patches+=(--config "patch.crates-io.$library.path='$scratch/$library'")
done
cargo install --root from-packages --path dsh-graphs "${patches[@]}"
try "$scratch/from-packages"

echo "== examples"
says refund "$(embed dsh-graphify-core ask "")" project "who calls settle"
says "Runs overnight" "$(embed dsh-knowledge-core organize "" tempfile)"
says knowledge_search env HOME="$scratch" "$(embed dsh-cbm-bridge call "" serde_json tokio/macros,rt)" \
  "from-packages/bin/dsh-knowledge serve"

cargo build --manifest-path dsh-nebula-client/Cargo.toml --features testing --example fake_server
exec 3< <(exec "$CARGO_TARGET_DIR/debug/examples/fake_server" 0)
server=$!
read -r -u 3 address
says movie env NEBULA_HOST=127.0.0.1 NEBULA_PORT="${address##*:}" NEBULA_PASSWORD=nebula \
  "$(embed dsh-nebula-client query "" tokio/macros,rt)" "USE movie MATCH (n) RETURN n"

echo "== sizes"
# Each grammar is a static library of parse tables. A target folder may hold several builds of one.
grammars=$(find "$CARGO_TARGET_DIR/release/build" -path '*/tree-sitter-*/out/lib*.a' ! -name libtree-sitter.a |
  awk -F/ '!seen[$NF]++' | xargs size --totals | awk 'END { print $4 }')
fits dsh-cbm 5
fits dsh-nebula 20
fits dsh-knowledge 30
fits dsh-graphify 22 "$grammars"
echo "== passed"
