# Reads the templates of the Fortran modules, for expand.awk and for docs/reference.
#
# A template declares each procedure once, as api/README.md describes. Other lines are copied to
# `output`, apart from these:
#
#   @include FILE        reads a file in the template's folder
#   @if [not] FEATURE    with @else and @end; the features are those of m4/xt_fortran.m4, and
#                        `yaxt` or `crosstide`, which "@feature NAME" turns on
#   @ranks FIRST LAST    repeats the lines up to @end for each rank
#
# In repeated lines and in a procedure's body, @rank is the rank, and {a(#)} is a(1), a(2), ...

BEGIN {
  count = split(features, words, " ")
  for (i = 1; i <= count; i++) has[words[i]] = 1
  define_types()
}

function fail(text) {
  print "template.awk: " text > "/dev/stderr"
  exit 1
}

function define_type(name, fortran, code) {
  fortran_type[name] = fortran
  type_code[name] = code
}

# Any other name is a derived type.
function define_types() {
  define_type("int", "integer(c_int)", "xtf_integer")
  define_type("aint", "integer(c_intptr_t)", "xtf_integer")
  define_type("size_t", "integer(c_size_t)", "xtf_integer")
  define_type("int8", "integer(c_int8_t)", "xtf_integer")
  define_type("int16", "integer(c_int16_t)", "xtf_integer")
  define_type("int64", "integer(c_int64_t)", "xtf_integer")
  define_type("float", "real(c_float)", "xtf_real")
  define_type("double", "real(c_double)", "xtf_real")
  define_type("complex", "complex(c_float)", "xtf_complex")
  define_type("dcomplex", "complex(c_double)", "xtf_complex")
  define_type("logical", "logical", "xtf_logical")
  define_type("string", "character(len=*)", "xtf_character")
  define_type("polymorphic", "class(*)", "xtf_other")
  define_type("xt_user_xmap", "class(xt_user_xmap)", "xtf_other")
  define_type("c_ptr", "type(c_ptr)", "xtf_address")
}

# The types that an argument may have, of which each gets its own specific.
function alternatives(type) {
  if (type == "index") return "int int64"
  if (type == "count") return "int int16 int64"
  if (type == "flag") return "logical int"
  if (type == "number") return "float double int int64 complex dcomplex"
  if (type == "comm") return has["crosstide"] && has["mpi_f08"] ? "int MPI_Comm" : "int"
  if (type == "datatype") return has["crosstide"] && has["mpi_f08"] ? "int MPI_Datatype" : "int"
  if (type == "handle")
    return "xt_idxlist xt_xmap xt_xmap_iter xt_redist xt_request xt_config xt_mesh xt_distribution " \
           "xt_decomp xt_registry xt_layout xt_tree xt_weights xt_mosaic xt_context"
  if (type == "data" && has["yaxt"]) return "int16 int int64 float double logical"
  gsub(/\|/, " ", type)
  return type
}

# Reading

function trim(text) {
  gsub(/^ +| +$/, "", text)
  return text
}

# Splits at the commas that are outside parentheses.
function split_list(text, items,    count, depth, i, c) {
  if (trim(text) == "") return 0
  items[count = 1] = ""
  for (i = 1; i <= length(text); i++) {
    c = substr(text, i, 1)
    depth += (c == "(") - (c == ")")
    if (c == "," && depth == 0) items[++count] = ""
    else items[count] = items[count] c
  }
  for (i = 1; i <= count; i++) items[i] = trim(items[i])
  return count
}

function for_rank(text, rank,    list, item, d) {
  while (match(text, /\{[^}]*\}/)) {
    list = ""
    for (d = 1; d <= rank; d++) {
      item = substr(text, RSTART + 1, RLENGTH - 2)
      gsub(/#/, d, item)
      list = list (d > 1 ? ", " : "") item
    }
    text = substr(text, 1, RSTART - 1) list substr(text, RSTART + RLENGTH)
  }
  gsub(/@rank/, rank, text)
  return text
}

function read_template(file,    line, more, words, depth, skipped, status, owner, block, rank,
                       comment) {
  while ((status = getline line < file) > 0) {
    while (line ~ /^@.*&$/ && (getline more < file) > 0)
      line = substr(line, 1, length(line) - 1) trim(more)
    split(line, words, " ")
    if (!skipped && line !~ /^(  |@if|@else|@end)/) owner = 0
    if (words[1] == "@if") {
      depth++
      if (!skipped && (words[2] == "not" ? has[words[3]] : !has[words[2]])) skipped = depth
    } else if (words[1] == "@else") {
      if (!skipped || skipped == depth) skipped = skipped ? 0 : depth
    } else if (words[1] == "@end") {
      if (skipped == depth--) skipped = 0
    } else if (words[1] == "@ranks") {
      block = ""
      while ((getline more < file) > 0 && more != "@end") block = block more "\n"
      for (rank = words[2] + 0; !skipped && rank <= words[3] + 0; rank++)
        output = output for_rank(block, rank)
    } else if (skipped) {
      continue
    } else if (owner) {
      body[owner] = body[owner] "  " line "\n"
    } else if (words[1] == "@include") {
      more = file
      sub(/[^\/]*$/, words[2], more)
      read_template(more)
    } else if (words[1] == "@feature") {
      has[words[2]] = 1
    } else if (line ~ /^@(pure |direct )?(function|subroutine) /) {
      declaration[owner = ++num_declarations] = substr(line, 2)
      comment_of[owner] = comment
      file_of[owner] = file
    } else if (file !~ /\.api$/) {
      sub(/@integer8/, integer8, line)
      output = output line "\n"
    }
    comment = line ~ /^!>/ ? comment substr(line, 4) "\n" : ""
  }
  if (status < 0) fail("cannot read " file)
  close(file)
}

# Sets the globals that describe the current declaration and its arguments.
function parse(text,    items, i) {
  prefix = text ~ /^(pure|direct) / ? substr(text, 1, index(text, " ") - 1) : ""
  sub(/^(pure|direct) /, "", text)
  unit = substr(text, 1, index(text, " ") - 1)
  c_call = result = ""
  if (match(text, / = /)) {
    c_call = substr(text, RSTART + RLENGTH)
    text = substr(text, 1, RSTART - 1)
  }
  if (match(text, / -> /)) {
    result = substr(text, RSTART + RLENGTH)
    text = substr(text, 1, RSTART - 1)
  }
  if ((unit == "function") != (result != "") || !match(text, /\(.*\)$/)) fail("cannot read " text)
  num_names = split(substr(text, length(unit) + 2, RSTART - length(unit) - 2), names, "|")
  num_args = split_list(substr(text, index(text, "(") + 1, length(text) - index(text, "(") - 1), \
      items)
  num_axes = 0
  split("", axis_of)
  split("", number_of)
  for (i = 1; i <= num_args; i++) parse_argument(i, items[i])
}

# An axis is one choice, of a type or a rank. Arguments with the same key share it.
function axis(key, choices) {
  if (!(key in axis_of)) axis_choices[axis_of[key] = ++num_axes] = choices
  return axis_of[key]
}

function parse_argument(i, text,    words, count, bounds, ranks, rank) {
  optional[i] = sub(/\?$/, "", text)
  shape[i] = match(text, /\(.*\)$/) ? substr(text, RSTART + 1, RLENGTH - 2) : ""
  sub(/\(.*/, "", text)
  count = split(text, words, " ")
  number_of[arg[i] = words[count]] = i
  declared_type[i] = words[count - 1]
  mode[i] = count > 2 ? words[1] : "in"
  type_axis[i] = axis(declared_type[i] ~ /^(count|data)$/ ? declared_type[i] : i,
                      alternatives(declared_type[i]))
  rank_axis[i] = 0
  if (declared_type[i] == "value" && has["gfortran"]) shape[i] = "0..15!"
  if (shape[i] !~ /^[0-9*]/) return
  if (has["crosstide"] && shape[i] !~ /!/) {
    shape[i] = ".."
  } else if (shape[i] != "*") {
    split(shape[i], bounds, /\.\./)
    for (rank = bounds[1] + 0; rank <= bounds[2] + 0; rank++) ranks = ranks " " rank
    rank_axis[i] = axis("rank", ranks)
  }
}

function type_text(name) {
  return name in fortran_type ? fortran_type[name] : "type(" name ")"
}
