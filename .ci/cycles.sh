#!/bin/sh
# cycles.sh BUILD: fails if the objects of two C files of src/ use each other's symbols.
set -eu
top=$(cd "$(dirname "$0")/.." && pwd)
cd "$1"
(cd "$top" && find src -name '*.c') | while read -r source; do
  name=${source##*/}
  object=${source%/*}/.libs/${name%.c}.o
  if [ -f "$object" ]; then nm -g -P "$object" | sed "s|^|$source |"; fi
done | awk '
  $3 == "U" { users[$2] = users[$2] " " $1; next }
  { home[$2] = $1; symbols++ }
  END {
    for (symbol in home)
      for (i = split(users[symbol], files, " "); i > 0; i--) uses[files[i], home[symbol]] = symbol
    for (pair in uses) {
      split(pair, files, SUBSEP)
      if (files[1] < files[2] && (files[2], files[1]) in uses) {
        print files[1] " uses " uses[pair] " of " files[2] ", which uses " uses[files[2], files[1]]
        failed = 1
      }
    }
    if (!symbols) print "found no objects: build the library first"
    exit failed || !symbols
  }'
