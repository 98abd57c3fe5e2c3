#!/bin/sh
# test_manual.sh [FOLDER]: the installed manual stands alone. Each link leads to a file of that
# folder and to a heading that exists, and each example that a page names is there. Without a
# folder, it installs the manual into a temporary one.
set -eu
work=$(mktemp -d)
trap 'rm -rf "$work"' EXIT
manual=${1:-$work/manual}
[ $# -gt 0 ] ||
  MAKEFLAGS='' make -C "${top_builddir:?}" install-manual DESTDIR= docdir="$manual" >"$work/log"
cd "$manual"

# The anchors of a page's headings, as GitHub makes them.
anchors() { sed -n 's/^##* //p' "$1" | tr '[:upper:]' '[:lower:]' | tr -cd 'a-z0-9_ \n-' | tr ' ' -; }

# Prints "PAGE FILE ANCHOR" for each link, with the file's path from the top of the manual.
find . -name '*.md' -exec awk '
  /^ *```/ { in_code = !in_code }
  !in_code {
    folder = FILENAME
    sub(/[^\/]*$/, "", folder)
    for (line = $0; match(line, /\]\([^)]*|(src|href)="[^"]*/); line = rest) {
      rest = substr(line, RSTART + RLENGTH)
      target = substr(line, RSTART, RLENGTH)
      sub(/^\]\(|^[a-z]*="/, "", target)
      split(target, parts, "#")
      if (target !~ /^[a-z]+:/) print FILENAME, (parts[1] == "" ? FILENAME : folder parts[1]), parts[2]
    }
    for (line = $0; match(line, /examples\/[a-z0-9_\/]*\.(c|h|f90)/); line = substr(line, RSTART + RLENGTH))
      print FILENAME, substr(line, RSTART, RLENGTH)
  }' {} + | sort -u -k2 -k1,1 >"$work/links"

status=0 listed=
while read -r page file anchor; do
  if [ ! -e "$file" ] || [ "${file#*../../}" != "$file" ] || [ "${file#./../}" != "$file" ]; then
    echo "$page points to $file, which is not installed"
    status=1
  elif [ -n "$anchor" ]; then
    [ "$file" = "$listed" ] || headings=" $(anchors "$file" | tr '\n' ' ')"
    listed=$file
    case $headings in *" $anchor "*) ;; *) echo "$page: $file has no heading $anchor" && status=1 ;; esac
  fi
done <"$work/links"

for page in docs/*.md; do
  grep -v "^\./$page " "$work/links" | grep -q "^[^ ]* [^ ]*$page" ||
    { echo "no page links to $page" && status=1; }
done
[ "$(wc -l <"$work/links")" -gt 300 ] || { echo "found too few links" && status=1; }
exit $status
