#!/bin/sh
# Installs Ollama and SmolLM2-135M-Instruct under .cache/ollama, for the live tests.
# Needs micromamba, and a Python with huggingface_hub (set PYTHON to choose it).
set -eu

home="$(cd "$(dirname "$0")/../.." && pwd)/.cache/ollama"
mkdir -p "$home"

if [ ! -x "$home/env/bin/ollama" ]; then
    micromamba create --yes --quiet --prefix "$home/env" --channel conda-forge 'ollama=0.24.0=cpu*'
fi

if [ ! -f "$home/weights/complete" ]; then
    HF_HUB_DISABLE_TELEMETRY=1 "${PYTHON:-python}" -c '
import sys
from huggingface_hub import snapshot_download

snapshot_download(
    "HuggingFaceTB/SmolLM2-135M-Instruct", local_dir=sys.argv[1], allow_patterns=["*.json", "model.safetensors"]
)' "$home/weights"
    touch "$home/weights/complete"
fi
