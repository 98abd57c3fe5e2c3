#!/bin/sh
# Holds each #include against the table of folders in docs/architecture.md. A folder may use those
# that its row names, which stand above it, and whatever they may use. The programs around the
# library may use only its public headers. A header whose first lines say "private to this folder" or
# "files of this folder" may not be included by another.
set -eu
cd "$(dirname "$0")/.."
private=$(find src -name '*.h' | while read -r header; do
  if head -n 5 "$header" | tr -s '\n* ' ' ' | grep -qiE '(private to|files of) this folder'; then
    printf ' %s ' "${header#src/}"
  fi
done)
grep -rn --include='*.[ch]' '^ *# *include *["<]' src include tools examples bench |
  awk -v private="$private" '
  function fail(text) { print text; failed = 1 }
  function read_row(cells, names, folder, i, other) {
    gsub(/`|src\//, ""); split($0, cells, "|")
    folder = cells[2]; gsub(/[ \/]/, "", folder)
    split(cells[4], names, /[^a-z_]+/)
    for (i in names) {
      named[folder, names[i]] = 1
      for (other in known) if ((names[i], other) in may) may[folder, other] = 1
    }
    for (other in known)
      if ((other, folder) in named) fail("the table puts " other " above " folder ", which it uses")
    known[folder] = may[folder, folder] = 1
  }
  NR == FNR {
    if (/^\| *Folder.*\| *May use/) in_table = 1
    else if (!/^\|/) in_table = 0
    else if (in_table && !/^\| *:?-/) read_row()
    next
  }
  {
    split($0, place, ":"); split(place[1], path, "/")
    header = $0; sub(/^[^"<]*["<]/, "", header); sub(/[">].*/, "", header)
    used = header; if (!sub(/\/.*/, "", used)) used = ""
    where = place[1] ":" place[2] ": "
    if (header ~ /\.\./ && (path[1] == "src" || header ~ /src\//))
      fail(where "includes " header " by a relative path")
    else if (path[1] != "src") { if (used in known) fail(where header " is not public") }
    else if (!(path[2] in known)) fail(where "the table has no row for " path[2])
    else if (used in known && !((path[2], used) in may)) fail(where path[2] " may not use " used)
    else if (used != path[2] && index(private, " " header " ")) fail(where header " is private")
  }
  END { exit failed }' docs/architecture.md -
