# Expands a template into Fortran:  awk -v features="..." -v integer8=N -f expand.awk FILE.f90.in
#
# Fortran needs one specific procedure for each type, kind and rank of an argument. A template
# declares each procedure once, and this script writes the specifics, their generic name, and the
# call to C. docs/fortran.md, under "Adding a binding", describes the declarations. Other lines are
# copied, apart from these:
#
#   @include FILE        reads a file in the template's folder
#   @if [not] FEATURE    with @else and @end; the features are those of m4/xt_fortran.m4, and
#                        `yaxt` or `crosstide`, which "@feature NAME" turns on
#   @ranks FIRST LAST    repeats the lines up to @end for each rank
#   @interfaces          where the public names and the interfaces go
#   @procedures          where the specifics go
#
# In repeated lines and in a procedure's body, @rank is the rank, and {a(#)} is a(1), a(2), ...

BEGIN {
  count = split(features, words, " ")
  for (i = 1; i <= count; i++) has[words[i]] = 1
  folder = ARGV[1]
  sub(/[^\/]*$/, "", folder)
  define_types()
  read_template(ARGV[1])
  for (d = 1; d <= num_declarations; d++) add_specifics(d)
  write_output()
  exit
}

function fail(text) {
  print "expand.awk: " text > "/dev/stderr"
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

function read_template(file,    line, more, words, depth, skipped, status, owner, block, rank) {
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
      read_template(folder words[2])
    } else if (words[1] == "@feature") {
      has[words[2]] = 1
    } else if (line ~ /^@(pure |direct )?(function|subroutine) /) {
      declaration[owner = ++num_declarations] = substr(line, 2)
    } else if (file !~ /\.api$/) {
      sub(/@integer8/, integer8, line)
      output = output line "\n"
    }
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

# Writing one specific

# Sets type[], dims[] and is_optional[] for one combination of choices. Only the first choice of an
# optional argument stays optional, or a call without it would match several specifics.
function choose(combination,    a, i, count, choices, chosen, is_first) {
  for (a = 1; a <= num_axes; a++) {
    count = split(axis_choices[a], choices, " ")
    chosen[a] = choices[combination % count + 1]
    is_first[a] = combination % count == 0
    combination = int(combination / count)
  }
  for (i = 1; i <= num_args; i++) {
    type[i] = chosen[type_axis[i]]
    is_optional[i] = optional[i] && is_first[type_axis[i]] && \
        (!rank_axis[i] || is_first[rank_axis[i]])
    rank_of[i] = rank_axis[i] ? chosen[rank_axis[i]] : shape[i] != ""
    dims[i] = shape[i]
    if (rank_axis[i] && shape[i] ~ /\*/) dims[i] = for_rank("{1}", rank_of[i] - 1) ", *"
    else if (rank_axis[i]) dims[i] = for_rank("{:}", rank_of[i])
    sub(/^, /, "", dims[i])
  }
  return combination == 0
}

function type_text(name) {
  return name in fortran_type ? fortran_type[name] : "type(" name ")"
}

function is_untyped(i) { return type[i] == "data" || type[i] == "value" }

# How an argument reaches C: as a description of an array, by its address, or by value.
function is_described(i) {
  return shape[i] != "" || declared_type[i] ~ /^(index|count|flag|string|data|value)$/
}

function is_by_value(i) {
  return !is_described(i) && !optional[i] && mode[i] == "in" && \
      declared_type[i] !~ /^(comm|datatype)$/
}

function declare(i,    text, extents) {
  if (mode[i] == "procedure")
    return "    procedure(" type[i] ")" (is_optional[i] ? ", optional" : "") " :: " arg[i] "\n"
  text = !is_untyped(i) ? type_text(type[i]) : has["gfortran"] && dims[i] != "" ? "type(*)" : \
      "class(*)"
  if (mode[i] == "new") text = text ", allocatable, intent(out)"
  else if (mode[i] == "renew") text = text ", allocatable, intent(inout)"
  else if (mode[i] == "pointer") text = text ", pointer, intent(inout)"
  else if (mode[i] != "nointent") text = text ", intent(" mode[i] ")"
  if (mode[i] != "pointer" && !is_by_value(i)) text = text ", target"
  if (prefix == "direct" && is_untyped(i)) text = text ", asynchronous"
  if (is_optional[i]) text = text ", optional"
  extents = prefix == "direct" && is_described(i) && dims[i] == "" ? ".." : dims[i]
  return "    " text " :: " arg[i] (extents == "" ? "" : "(" extents ")") "\n"
}

# The statements that fill the argument's description, view<i>.
function describe(i,    a, rank, known, start, first, corners, d, k, subscripts) {
  a = arg[i]
  rank = rank_of[i]
  if (is_untyped(i) && dims[i] == "") return "    call describe_scalar(" a ", view" i ")\n"
  known = (type[i] in type_code ? type_code[type[i]] : "xtf_other") ", storage_size(" a ")/8"
  if (dims[i] == ".." && (is_untyped(i) || has["gfortran"]))
    return "    call describe_any(" a ", view" i ")\n"
  if (dims[i] == "..") return "    call describe_any(" a ", view" i ", " known ")\n"
  if (is_untyped(i)) return "    call describe_any(" a ", view" i ", is_assumed_shape=.true.)\n"
  if (type[i] == "string") return "    call xtf_describe_string(view" i ", " a ", len(" a "))\n"
  start = "view" i ", " known ", "
  first = "c_loc(" a (rank > 0 ? "(" for_rank("{1}", rank) ")" : "") ")"
  if (rank == 0 || dims[i] ~ /\*/)
    return "    call xtf_describe_at(" start (rank > 0) ", " first ")\n"
  for (d = 1; d <= rank; d++) {
    subscripts = ""
    for (k = 1; k <= rank; k++)
      subscripts = subscripts (k > 1 ? ", " : "") (k == d ? \
          "min(2_c_int64_t, extents" i "(" d "))" : 1)
    corners = corners "      corners" i "(" d ") = c_loc(" a "(" subscripts "))\n"
  }
  locals = locals "    integer(c_int64_t) :: extents" i "(" rank ")\n"
  locals = locals "    type(c_ptr) :: corners" i "(0:" rank ")\n"
  return "    extents" i " = ubound(" a ", kind=c_int64_t)\n" \
         "    if (minval(extents" i ") > 0) then\n      corners" i "(0) = " first "\n" corners \
         "    end if\n" \
         "    call xtf_describe(" start rank ", extents" i ", corners" i ")\n"
}

function indent(text) {
  gsub(/\n /, "\n   ", text)
  return text == "" ? "" : "  " text
}

# The statements that copy a result from C's heap to an allocatable argument.
function deliver(i,    a, r) {
  a = arg[i]
  r = "result" i
  return "    if (c_associated(" r "%items)) then\n" \
         "      allocate (" a "(" r "%count), stat=" r "%status)\n" \
         "      if (" r "%status == 0 .and. " r "%count > 0) " r "%room = c_loc(" a "(1))\n" \
         "      call xtf_deliver(" r ", storage_size(" a ")/8)\n    end if\n"
}

# The actual argument for C. Sets c_type, and adds to locals, before and after.
function pass(i,    address, code) {
  c_type = "c_ptr"
  if (is_by_value(i) && type[i] ~ /^xt_/) {
    if (type[i] == "xt_op") c_type = "aint"
    return arg[i] (type[i] == "xt_op" ? "%address" : "%cptr")
  }
  if (is_by_value(i)) {
    c_type = type[i]
    return arg[i]
  }
  if (mode[i] == "procedure") {
    c_type = "c_funptr"
    address = "c_funloc(" arg[i] ")"
  } else if (mode[i] == "new") {
    locals = locals "    type(xtf_result), target :: result" i "\n"
    address = "c_loc(result" i ")"
    after = after deliver(i)
  } else if (is_described(i)) {
    locals = locals "    type(xtf_array), target :: view" i "\n"
    address = "c_loc(view" i ")"
    code = describe(i)
  } else {
    address = "c_loc(" arg[i] ")"
  }
  if (!is_optional[i]) {
    before = before code
    return address
  }
  locals = locals "    type(" c_type ") :: address" i "\n"
  before = before "    address" i " = c_null_" substr(c_type, \
      3) "\n    if (present(" arg[i] ")) then\n" \
           indent(code) "      address" i " = " address "\n    end if\n"
  return "address" i
}

function has_c_result() { return result != "" && result != "custom" }

function c_result_type() {
  if (result ~ /^(logical|nonzero)$/) return "int"
  if (result == "xt_op") return "aint"
  return result ~ /^(xt_|string$)/ ? "c_ptr" : result
}

function add_c_interface(label, count, types,    i, dummies, text, c_unit) {
  if (label in has_interface) return
  has_interface[label] = 1
  for (i = 1; i <= count; i++) {
    dummies = dummies (i > 1 ? ", " : "") "a" i
    text = text "      " type_text(types[i]) ", value :: a" i "\n"
  }
  c_unit = has_c_result() ? "function" : "subroutine"
  c_interfaces = c_interfaces "    " (has_c_result() ? type_text(c_result_type()) " " : "") c_unit \
                 " c_" label "(" dummies ") bind(c, name=\"" label "\")\n" \
                 "      import\n" text "    end " c_unit "\n"
}

# The statements that call C.
function call_c(    label, items, count, i, types, actuals, words, text) {
  label = c_call == "" ? "f_" names[1] : c_call
  sub(/\(.*/, "", label)
  if (match(c_call, /\(.*\)$/)) count = split_list(substr(c_call, RSTART + 1, RLENGTH - 2), items)
  else for (count = 0; count < num_args; count++) items[count + 1] = arg[count + 1]
  before = after = ""
  for (i = 1; i <= count; i++) {
    if (items[i] == "-") items[i] = "c_ptr c_null_ptr"
    if (items[i] in number_of) {
      text = pass(number_of[items[i]])
    } else {
      if (split(items[i], words, " ") < 2) fail(names[1] " has no argument " items[i])
      c_type = words[1]
      text = substr(items[i], length(c_type) + 2)
    }
    types[i] = c_type
    actuals = actuals (i > 1 ? ", " : "") text
  }
  add_c_interface(label, count, types)
  text = "c_" label "(" actuals ")"
  if (!has_c_result()) text = "call " text
  else if (result == "string") text = "call from_c(" text ", made)"
  else if (result == "logical") text = "made = " text " > 0"
  else if (result == "nonzero") text = "made = " text " /= 0"
  else if (result == "xt_op") text = "made%address = " text
  else text = (result ~ /^xt_/ ? "made%cptr = " : "made = ") text
  return before "    " text "\n" after
}

function declare_result() {
  if (!has_c_result()) return ""
  if (result == "string") return "    character(len=:), allocatable :: made\n"
  return "    " type_text(result == "nonzero" ? "logical" : result) " :: made\n"
}

# It is recursive so that its variables are on the stack, where threads do not share them.
function specific(name,    i, head, dummies, text, at) {
  for (i = 1; i <= num_args; i++) {
    head = head (i > 1 ? ", " : "") arg[i]
    dummies = dummies declare(i)
  }
  head = unit " " name "(" head ")" (result == "" ? "" : " result(made)")
  if (prefix == "direct")
    return "  " head " bind(c, name=\"" c_call "\")\n    import\n" dummies declare_result() \
        "  end " unit "\n"
  locals = ""
  text = current in body ? body[current] : "    @call\n"
  if ((at = index(text, "    @call\n")))
    text = substr(text, 1, at - 1) call_c() substr(text, at + length("    @call\n"))
  gsub(/@type/, type_text(type[1]), text)
  return "\n  " (prefix == "pure" ? "pure " : "recursive ") head "\n" dummies declare_result() \
      locals \
         for_rank(text, rank_of[1]) "  end " unit "\n"
}

# Specifics are first numbered; write_output gives an only one the public name itself.
function add_specifics(d,    n, combination, name, text) {
  parse(declaration[current = d])
  for (n = 1; n <= num_names; n++) {
    name = names[n]
    if (!(name in num_specifics)) public_names[++num_public] = name
    for (combination = 0; choose(combination); combination++) {
      text = specific(name "_v" ++num_specifics[name])
      is_direct[name, num_specifics[name]] = prefix == "direct"
      specifics[name, num_specifics[name]] = text
    }
  }
}

# Output

function print_wrapped(text,    lines, count, i, line, cut) {
  count = split(text, lines, "\n")
  for (i = 1; i < count; i++) {
    for (line = lines[i]; length(line) > 100; line = "        " substr(line, cut + 1)) {
      for (cut = 98; cut > 10 && substr(line, cut, 1) != " "; cut--) {}
      if (cut == 10) break
      print substr(line, 1, cut) "&"
    }
    print line
  }
}

function print_specifics(name, direct,    k, text) {
  for (k = 1; k <= num_specifics[name]; k++) {
    if (is_direct[name, k] != direct) continue
    text = specifics[name, k]
    if (num_specifics[name] == 1) sub(name "_v1", name, text)
    print_wrapped(direct ? indent(text) : text)
  }
}

function print_interfaces(    n, name, k) {
  for (n = 1; n <= num_public; n++) {
    if ((name = public_names[n]) ~ /^xt_/) print "  public :: " name
    if (num_specifics[name] == 1 && !is_direct[name, 1]) continue
    print "  interface" (num_specifics[name] == 1 ? "" : " " name)
    print_specifics(name, 1)
    for (k = 1; k <= num_specifics[name]; k++)
      if (!is_direct[name, k]) print "    module procedure " name "_v" k
    print "  end interface"
  }
  print_wrapped("\n  interface\n" c_interfaces "  end interface\n")
}

function write_output(    lines, count, i, n) {
  print "! Made by expand.awk from a template of the same name. Edit that instead."
  count = split(output, lines, "\n")
  for (i = 1; i < count; i++) {
    if (lines[i] == "@interfaces") print_interfaces()
    else if (lines[i] != "@procedures") print_wrapped(lines[i] "\n")
    else for (n = 1; n <= num_public; n++) print_specifics(public_names[n], 0)
  }
}
