# Reads a page of the Fortran reference as a user would, for test_reference.sh. It prints what is
# missing from the page, and writes to the folder `work`:
#   names      each name that has an entry
#   calls.f90  for each form, calls by keyword and by position, with the types, ranks and intents
#              that the page gives; and checks of the constants' values and the types' components
# `uses` has the USE statements, and `features` those of the build.

BEGIN {
  FS = " *[|] *"
  emit("module calls\n  use, intrinsic :: iso_c_binding\n  use, intrinsic :: iso_fortran_env")
  emit("  " uses "\n  implicit none\ncontains")
}

function complain(text) {
  print FILENAME ": " text
  status = 1
}

function add_name(name) {
  print name > (work "/names")
}

function emit(text) {
  print text > (work "/calls.f90")
}

function start_unit(dummies) {
  emit("subroutine unit" ++num_units "(" dummies ")")
}

/^#/ || /^    (call|result|subroutine|function) / { finish_form() }
/^#/ { finish_entry() }
/^## / { is_skipped = $0 == "## Weights from files" && features !~ /netcdf/ }
/^### / { add_name(name = substr($0, 5)) }
/^    (call|result|subroutine|function) / { statement = "" }
/^    / { statement = statement $0 }
/^\| Component/ { statement = "type" }
/^It has no explicit interface/ { has_no_keywords = 1 }
/^[^ |#]/ && statement == "" && !/^It is (pure|opaque)/ { is_described = 1 }
/[^_]NULL|`free`|`malloc`|[a-z_]\.h[^a-z]/ { complain("C's words remain in: " $0) }

/^\| `xt_[a-z0-9_]*` / && name == "" {
  gsub(/`/, "")
  add_name($2)
  if ($5 == "") complain($2 " has no description")
  constants = constants "  " $3 ", parameter :: copy" ++num_constants " = " $2 "\n"
  # A kind of -1 does not compile.
  if ($4 ~ /^-?[0-9]+$/)
    constants = constants "  integer(merge(kind(0), -1, " $2 " == " $4 ")) :: value" num_constants "\n"
}

/^\| (`|result)/ && statement != "" {
  is_result[++num_rows] = $2 == "result"
  gsub(/`/, "")
  keyword[num_rows] = $2
  types[num_rows] = $3
  ranks[num_rows] = $4
  intents[num_rows] = $5
  if ($5 ~ /optional/ && $6 == "") complain(name " does not say what " $2 " means")
}

function finish_entry() {
  if (name != "" && !is_described) complain(name " has no description")
  name = ""
  is_described = 0
}

# The k-th of a cell's types, or its last. Sets `has_more` if there is one after it.
function type_of(row, k,    text, choices, count, attribute) {
  text = types[row]
  if (features !~ /mpi_f08/) sub(/ or type\(MPI_[A-Za-z]*\)/, "", text)
  if (match(text, /; .*/)) attribute = ", " substr(text, RSTART + 2)
  sub(/;.*/, "", text)
  count = split(text, choices, /, | or /)
  if (k < count) has_more = 1
  if (text == "any") return k % 2 ? "real(real64)" : "integer"
  return choices[k < count ? k : count] attribute
}

# The lowest rank for the first choice of types, and the highest for the others.
function bounds_of(row, k,    words, rank, list) {
  if (ranks[row] ~ /^\(/) return ranks[row]
  split(ranks[row], words, /[ ,]+/)
  rank = words[1] == "any" ? (k == 1 ? 1 : 3) : words[2] == "to" && k > 1 ? words[3] : words[1]
  for (rank += 0; rank > 0; rank--) list = list (list == "" ? ":" : ",:")
  return list == "" ? "" : "(" list ")"
}

function declaration(row, k,    text, intent) {
  text = type_of(row, k)
  if (text ~ /^procedure/ && is_result[row]) return "  " text " :: arg" row
  if (text ~ /^procedure/) return "  " (text == "procedure()" ? "external" : text) " :: arg" row
  sub(/len=:\), allocatable/, "len=*)", text)
  intent = intents[row]
  sub(/,.*/, "", intent)
  if (intent ~ /^(in|out|inout)$/) text = text ", intent(" intent ")"
  return "  " text " :: arg" row bounds_of(row, k)
}

# `how` is "keyword", "position", or "required" for the keywords that may not be left out.
function call_text(how,    row, list, start) {
  for (row = 1; row <= num_rows; row++) {
    if (is_result[row] || how == "required" && intents[row] ~ /optional/) continue
    list = list (list == "" ? "" : ", &\n    ") (how == "position" ? "" : keyword[row] "=") "arg" row
  }
  if (name ~ /^operator/) return "  arg3 = arg1 " substr(name, 10, 2) " arg2"
  start = !is_result[num_rows] ? "call " : "arg" num_rows (types[num_rows] ~ /pointer/ ? " => " : " = ")
  return "  " start name "(" list ")"
}

function write_calls(k,    row, dummies) {
  for (row = 1; row <= num_rows; row++) dummies = dummies (row > 1 ? ", &\n    " : "") "arg" row
  start_unit(dummies)
  # The interfaces that the page shows without an entry are private.
  for (row = 1; row <= num_rows; row++)
    if (types[row] ~ /^procedure\([a-w]/)
      emit("  use crosstide_legacy, only: " substr(types[row], 11, length(types[row]) - 11))
  for (row = 1; row <= num_rows; row++) emit(declaration(row, k))
  emit(call_text("position"))
  if (!has_no_keywords) emit(call_text("keyword") "\n" call_text("required"))
  emit("end subroutine")
}

function write_components(    row) {
  start_unit("made")
  emit("  type(" name ") :: made")
  for (row = 1; row <= num_rows; row++) emit("  made%" keyword[row] " = made%" keyword[row])
  emit("end subroutine")
}

function finish_form(    k) {
  if (!is_skipped && statement ~ /^    (call|result)/) {
    do {
      has_more = 0
      write_calls(++k)
    } while (has_more || k == 1)
  } else if (statement == "type" && types[1] !~ /^procedure/) {
    write_components()
  }
  statement = ""
  num_rows = has_no_keywords = 0
  split("", is_result)
}

END {
  finish_form()
  finish_entry()
  start_unit("")
  emit(constants "end subroutine\nend module")
  if (num_units < 200) complain("found only " num_units " forms")
  exit status
}
