#!/bin/sh
# entrypoint.sh INPUT OUTPUT_DIR [options of `verifier predict`]
set -eu

if [ "$#" -eq 0 ]; then
    if [ -z "${inputDataset:-}" ] || [ -z "${outputDir:-}" ]; then
        echo "entrypoint.sh: give INPUT and OUTPUT_DIR, or set inputDataset and outputDir." >&2
        exit 2
    fi
    set -- "$inputDataset" "$outputDir"
fi

# PyTorch needs a temporary folder. With a read-only root the output folder serves, and nothing stays in it.
if [ ! -w "${TMPDIR:-/tmp}" ] && [ "$#" -ge 2 ]; then
    export TMPDIR="$2" TORCHINDUCTOR_CACHE_DIR="$2"
fi

# A container's first process is deaf to signals that it has no handler for, as Python has none for SIGTERM.
# `timeout 0` sets no limit; it takes that place and relays them.
if [ "$$" -eq 1 ]; then
    exec timeout --foreground 0 verifier predict "$@"
fi
exec verifier predict "$@"
