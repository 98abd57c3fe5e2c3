# Expands a template into Fortran:
#   awk -v features="..." -v integer8=N -f template.awk -f expand.awk FILE.f90.in
#
# Fortran needs one specific procedure for each type, kind and rank of an argument. A template
# declares each procedure once, and this script writes the specifics, their generic name, and the
# call to C, in place of these two lines:
#
#   @interfaces          where the public names and the interfaces go
#   @procedures          where the specifics go

BEGIN {
  read_template(ARGV[1])
  for (d = 1; d <= num_declarations; d++) add_specifics(d)
  write_output()
  exit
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
