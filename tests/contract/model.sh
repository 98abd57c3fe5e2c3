#!/bin/sh
# Checks channel.pml with spin, and that spin catches broken variants. Skipped without spin.
# With the argument "all" it takes a larger model and every variant.
set -eu
command -v spin >/dev/null || exit 77
model=$(cd "${top_srcdir:?}/tests/contract" && pwd)/channel.pml
work=$(mktemp -d)
trap 'rm -rf "$work"' EXIT
cd "$work"

# check ERRORS [-DMACRO...]
check() {
  expected=$1
  shift
  spin "$@" -a "$model" >/dev/null
  cc -w -DSAFETY -o pan pan.c
  ./pan -w22 >log
  echo "$*: $(sed -n 's/^pan:1: //p; s/^ *\([0-9]*\) states, stored/\1 states/p' log | tr '\n' ' ')"
  if ! grep -q "errors: $expected\$" log || grep -q 'too small' log; then
    cat log
    exit 1
  fi
}

check 0 -DMESSAGES=2
variants="BLOCKING CELL_ORDER"
if [ "${1:-}" = all ]; then
  check 0 -DMESSAGES=3 -DLENGTH=1
  check 0 -DMESSAGES=1 -DLENGTH=5
  variants="$variants BLOCK_REUSE CLAIM DESCRIPTOR_ORDER FALLBACK READ_WAIT SPARE_CELL"
fi
for variant in $variants; do check 1 "-DBROKEN_$variant"; done
