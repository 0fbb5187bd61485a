#!/usr/bin/env bash
# Real sentence-transformers models for the wiki's search by meaning.
set -euo pipefail
# shellcheck source=.ci/peers/lib.sh
source "$(dirname "$0")/lib.sh"

# model_here NAME SHA256_OF_THE_WEIGHTS
model_here() {
  local file
  for file in config.json modules.json 1_Pooling/config.json sentence_bert_config.json tokenizer.json model.safetensors; do
    curl --fail --silent --show-error --location --retry 3 --create-dirs --output "$file" \
      "${HF_ENDPOINT:-https://huggingface.co}/sentence-transformers/$1/resolve/main/$file" || return
  done
  sha256sum --check --quiet <<<"$2  model.safetensors"
}

once embeddings-english model_here all-MiniLM-L6-v2 \
  53aa51172d142c89d9012cce15ae4d6cc0ca6895895114379cacb4fab128d9db
once embeddings-multilingual model_here paraphrase-multilingual-MiniLM-L12-v2 \
  eaa086f0ffee582aeb45b36e34cdd1fe2d6de2bef61f8a559a1bbc9bd955917b
