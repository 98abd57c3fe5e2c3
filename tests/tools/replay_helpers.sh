# shellcheck shell=sh
# For the tests of crosstide-replay. It enters a folder that is removed at the end.
: "${top_srcdir:?}" "${top_builddir:?}"
work=$(mktemp -d)
trap 'rm -rf "$work"' EXIT
cd "$work" || exit

# replay STATUS RANKS ARGUMENT...: leaves the output in "out" and "err".
replay() {
  wanted=$1 ranks=$2 status=0
  shift 2
  sh "$top_srcdir/tests/support/mpirun.sh" "$ranks" "$top_builddir/tools/crosstide-replay" \
    --repeat 1 "$@" </dev/null >out 2>err || status=$?
  [ "$status" = "$wanted" ] && return
  cat out err
  echo "exit status $status, not $wanted, for: $*"
  exit 1
}

# expect FILE TEXT...: runs of spaces count as one.
expect() {
  file=$1
  shift
  for text; do
    tr -s ' ' <"$file" | grep -qF -- "$text" && continue
    cat "$file"
    echo "missing: $text"
    exit 1
  done
}

well_formed() {
  if command -v "$1" >/dev/null; then "$@" >/dev/null; else echo "not checked: $1 is missing"; fi
}

# refused TEXT ARGUMENT...
refused() {
  cause=$1
  shift
  replay 2 1 "$@"
  expect err "$cause"
}

# The lines of the JSON in "out" that describe traffic.
traffic() { grep -E '_(points|bytes)"|"peers"' out | tr -d ,; }

# predicted RANKS ARGUMENT...: --traffic foretells what the library sends on the files' own ranks.
predicted() {
  replay 0 "$@" --json
  traffic >measured
  shift
  replay 0 1 --traffic "$@" --json
  well_formed jq . out
  traffic | diff measured -
}
