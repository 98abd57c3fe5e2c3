# Writes a C file that holds the kernels' source as one text, for the run-time compiler. Each of the
# library's headers is put in where it is first included. `src` is the folder that holds them.
#
# The text is a list of numbers, as C promises string literals of only 4095 characters.

function put(line,    i, out) {
  for (i = 1; i <= length(line); i++) out = out code[substr(line, i, 1)] ","
  print out "10,"
}

function embed(file,    line, header, status) {
  while ((status = (getline line < file)) > 0) {
    if (line !~ /^#include "/) {
      put(line)
      continue
    }
    header = line
    gsub(/^#include "|".*/, "", header)
    if (header != "base/fpenv.h" && !seen[header]++) embed(src "/" header)
  }
  if (status < 0) {
    print "embed.awk: cannot read " file > "/dev/stderr"
    exit 1
  }
}

BEGIN {
  for (i = 1; i < 128; i++) code[sprintf("%c", i)] = i
  print "/* Made by embed.awk from kernels.c. */"
  print "#include \"device/source.h\""
  print "const char xti_kernel_source[] = {"
  embed(src "/device/kernels.c")
  print "0};"
}
