#!/bin/sh
set -e

# Numba passes over a cache that it cannot write, as in a read-only container.
if [ ! -w "$NUMBA_CACHE_DIR" ]; then
  copy=$(mktemp -d)
  cp -R "$NUMBA_CACHE_DIR/." "$copy"
  export NUMBA_CACHE_DIR="$copy"
fi
exec smt-suite "$@"
