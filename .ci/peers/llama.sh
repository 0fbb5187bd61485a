#!/usr/bin/env bash
# llama.cpp from conda-forge, and a small model in its format.
set -euo pipefail
# shellcheck source=.ci/peers/lib.sh
source "$(dirname "$0")/lib.sh"
converter="$(cd "$(dirname "$0")" && pwd)/to_gguf.py"

conda_peer llama.cpp 'llama.cpp=9222=cpu*'
pip_peer gguf gguf==0.17.1 huggingface-hub==0.34.4 ml-dtypes==0.5.3 safetensors==0.6.2
once smollm2 "$DSH_GRAPHS_PEERS/gguf/bin/python" "$converter" HuggingFaceTB/SmolLM2-135M-Instruct model.gguf
