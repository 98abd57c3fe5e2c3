#!/bin/bash
# coverage.sh BUILD PERCENT: fails if the tests that ran in BUILD reached less of src/ than that.
# The lines that they missed are left in BUILD/uncovered.txt.
set -euo pipefail
cd "$1"
find src -name '*.gcno' -exec gcov --stdout {} + 2>/dev/null |
  awk -F: -v least="$2" '
    $3 == "Source" { file = $4; if (!sub(/^(.*\/)?\.\.\/src\//, "", file)) file = "" }
    file && $1 ~ /^ *[0-9#=]/ && $2 + 0 > 0 { hit[file ":" $2 + 0] += $1 ~ /[1-9]/ }
    END {
      for (line in hit) {
        folder = line; sub(/\/.*/, "", folder)
        lines[folder]++; all++
        if (hit[line]) { reached[folder]++; covered++ } else print "src/" line > "uncovered.txt"
      }
      for (folder in lines)
        printf "%-10s %5.1f%% of %d lines\n", folder, 100 * reached[folder] / lines[folder],
          lines[folder] | "sort"
      close("sort")
      printf "%-10s %5.1f%% of %d lines\n", "src", all ? 100 * covered / all : 0, all
      exit !(all && 100 * covered >= least * all)
    }'
