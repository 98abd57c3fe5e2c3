#!/bin/sh
# declared.sh HEADER...: the functions and variables that public headers declare, sorted.
sed -n -e 's/^extern .*(\*\(xt_[A-Za-z0-9_]*\)).*/\1/p' \
  -e '/^typedef/!s/^[A-Za-z][^(]*[ *]\(xt_[A-Za-z0-9_]*\)(.*/\1/p' "$@" | sort -u
