# shellcheck shell=bash
# Installers for the pinned peers. Each peer gets a folder of its own under $DSH_GRAPHS_PEERS.

export DSH_GRAPHS_PEERS="${DSH_GRAPHS_PEERS:-${XDG_CACHE_HOME:-$HOME/.cache}/dsh-graphs}"
mkdir -p "$DSH_GRAPHS_PEERS"

# once NAME COMMAND...: runs COMMAND in a fresh folder NAME, unless that very command already succeeded there.
once() {
  local folder="$DSH_GRAPHS_PEERS/$1"
  shift
  [ "$(cat "$folder/.installed" 2>/dev/null)" = "$*" ] && return
  rm -rf "$folder"
  mkdir -p "$folder"
  (cd "$folder" && "$@") && echo "$*" >"$folder/.installed"
}

venv_here() {
  python3 -m venv . && bin/pip install --quiet "$@"
}

npm_here() {
  echo '{"private":true}' >package.json &&
    npm install --save-exact --ignore-scripts --no-audit --no-fund --loglevel=error "$@"
}

# pip_peer NAME REQUIREMENT...: programs end up in NAME/bin.
pip_peer() {
  once "$1" venv_here "${@:2}"
}

# npm_peer NAME PACKAGE...: programs end up in NAME/node_modules/.bin.
npm_peer() {
  once "$1" npm_here "${@:2}"
}

# conda_peer NAME PACKAGE...: from conda-forge; programs end up in NAME/env/bin.
conda_peer() {
  MAMBA_ROOT_PREFIX="$DSH_GRAPHS_PEERS/$1/mamba" CONDA_PKGS_DIRS="$DSH_GRAPHS_PEERS/$1/mamba/pkgs" \
    once "$1" micromamba create --yes --quiet --prefix ./env --channel conda-forge "${@:2}"
}

# apt_peer PACKAGE...: Debian packages, installed for the whole system.
apt_peer() {
  dpkg -s "$@" >/dev/null 2>&1 || { apt-get update -qq && apt-get install -y -qq "$@" >/dev/null; }
}
