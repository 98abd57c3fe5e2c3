# Reads the Fortran modules: the declarations of their templates, and the parts written by hand.
#
# Each name becomes an *entry*, whose `kind_of` is procedure, interface, type or constant. An entry
# has one or more *forms*. A form is a list of rows: the arguments of one way to call a procedure,
# or the components of a type. Only the Fortran that src/fortran uses is understood.

function read_module(file,    first, lines, count, i, line, comment) {
  comment = ""
  first = num_declarations + 1
  output = this_module = ""
  read_template(file)
  count = split(output, lines, "\n")
  for (i = 1; i <= count; i++) {
    line = trim(lines[i])
    if (line ~ /^!>/) {
      comment = comment substr(line, 4) "\n"
      continue
    }
    while (line ~ /&$/) line = substr(line, 1, length(line) - 1) trim(lines[++i])
    if (match(line, /!< /)) comment = substr(line, RSTART + RLENGTH)
    sub(/ *!.*/, "", line)
    read_statement(line, comment)
    comment = ""
  }
  for (i = first; i <= num_declarations; i++) add_declaration(i)
}

function add_entry(name, kind, comment) {
  if (!(name in kind_of)) entries[++num_entries] = name
  kind_of[name] = kind
  module_of[name] = this_module
  add_comment("f:" name, comment)
}

function add_form(name, unit) {
  forms_of[name] = forms_of[name] " " ++num_forms
  unit_of[num_forms] = unit
  return num_forms
}

# `cell[form, keyword, column]` holds a row's "type", "rank", "intent", "optional" and "default".
function add_row(form, keyword) {
  keywords_of[form] = keywords_of[form] " " keyword
}

# Declarations in templates

function add_declaration(d,    n, form) {
  parse(declaration[d])
  for (n = 1; n <= num_names; n++) {
    if (names[n] !~ /^xt_/) continue
    add_entry(names[n], "procedure", n == 1 ? comment_of[d] "" : "")
    is_listed[names[n]] = 1
    api_of[names[n]] = file_of[d]
    if (n > 1) alias_of[names[n]] = names[1]
    form = add_form(names[n], unit)
    is_pure[form] = prefix == "pure"
    declaration_of[form] = d
  }
}

# This waits until the public names are known, since a module's page lists only its own types.
function add_arguments(    form, i) {
  for (form in declaration_of) {
    parse(declaration[declaration_of[form]])
    for (i = 1; i <= num_args; i++) add_argument(form, i)
    if (result != "") add_result(form, body[declaration_of[form]] "")
  }
}

function add_argument(form, i,    all, num_all, choices, count, k, text) {
  add_row(form, arg[i])
  num_all = split(axis_choices[type_axis[i]], all, " ")
  for (k = 1; k <= num_all; k++)
    if (all[k] !~ /^xt_/ || all[k] in is_public) choices[++count] = all[k]
  for (k = 1; k <= count; k++)
    text = text (k == 1 ? "" : k < count ? ", " : " or ") type_cell(type_text(choices[k]))
  if (mode[i] == "procedure") text = type_cell("procedure(" declared_type[i] ")")
  if (choices[1] ~ /^(data|value)$/) text = "any"
  if (mode[i] ~ /new$/) text = text "; allocatable"
  if (mode[i] == "pointer") text = text "; pointer"
  cell[form, arg[i], "type"] = text
  cell[form, arg[i], "rank"] = rank_cell(shape[i])
  cell[form, arg[i], "optional"] = optional[i]
  cell[form, arg[i], "intent"] = mode[i] == "procedure" ? "" : mode[i] == "nointent" ? "none" : \
      mode[i] == "new" ? "out" : mode[i] ~ /^(renew|pointer)$/ ? "inout" : mode[i]
}

# A "custom" result is declared by the first line of the procedure's body.
function add_result(form, text) {
  result_of[form] = "made"
  if (result == "custom") text = trim(substr(text, 1, index(text, "\n") - 1))
  else if (result == "string") text = "character(len=:), allocatable :: made"
  else text = type_text(result == "nonzero" ? "logical" : result) " :: made"
  read_variables(form, text, "")
}

# The kinds of iso_c_binding become those that a model would write.
function type_cell(text) {
  sub(/^integer\((c_int|xt_mpi_fint_kind)\)/, "integer", text)
  sub(/c_double/, "real64", text)
  sub(/c_float/, "real32", text)
  if (text ~ /c_int[0-9]/) gsub(/c_|_t/, "", text)
  return "`" text "`"
}

function rank_cell(bounds) {
  sub(/!$/, "", bounds)
  if (bounds == "") return "scalar"
  if (bounds == "..") return "any"
  if (bounds == "*") return "`(*)`"
  if (bounds ~ /^[0-9]+$/) return "`(" bounds ")`"
  if (bounds !~ /^[0-9]+\.\./ || bounds == "1..1") return "1"
  sub(/\.\./, " to ", bounds)
  sub(/\*$/, ", assumed size", bounds)
  return bounds
}

# Statements written by hand. `scope[depth]` is the construct that the statement lies in. What lies
# in a procedure within another is skipped.

function open_scope(construct, name, form) {
  scope[++depth] = construct
  scope_name[depth] = name
  scope_form[depth] = form
  if (construct == "procedure") procedure_depth++
}

function read_statement(line, comment,    words) {
  split(line, words, /[ ,]+/)
  if (line ~ /^end (function|subroutine|interface|type|enum)/) {
    if (scope[depth--] == "procedure") procedure_depth--
  } else if (line ~ /^([a-z_()0-9]+ )*(function|subroutine) [a-z0-9_]+\(/) {
    read_procedure(line, comment)
  } else if (line ~ /^(abstract )?interface/) {
    open_scope(words[1], words[1] == "abstract" ? "" : words[2] "", 0)
    if (scope_name[depth] != "") add_entry(words[2], "procedure", comment)
  } else if (procedure_depth > 0) {
    if (procedure_depth == 1 && line ~ /::/) read_variables(scope_form[depth], line, comment)
  } else if (line ~ /^type(,.*)? ::/) {
    sub(/.*:: /, "", line)
    add_entry(line, "type", comment)
    open_scope("type", line, add_form(line, "type"))
  } else if (words[1] == "enum") {
    open_scope("enum", "", 0)
    next_value = 0
  } else if (scope[depth] == "type") {
    if (line ~ /::/) read_variables(scope_form[depth], line, comment)
  } else if (scope[depth] == "interface") {
    if (sub(/^(module )?procedure /, "", line)) specifics_of[scope_name[depth]] = line
  } else if (line ~ /^enumerator|, parameter ::/) {
    read_constants(line, comment)
  } else {
    read_access(line, words)
  }
}

function read_procedure(line, comment,    before, words, count, name, form, keywords, i) {
  if (procedure_depth > 0) return open_scope("procedure", "", 0)
  match(line, /(function|subroutine) [a-z0-9_]+\([^)]*\)/)
  before = substr(line, 1, RSTART - 1)
  count = split(substr(line, RSTART, RLENGTH - 1), words, /[ (,]+/)
  name = words[2]
  add_entry(name, scope[depth] == "abstract" ? "interface" : "procedure", comment)
  form = add_form(name, words[1])
  for (i = 3; i <= count; i++) if (words[i] != "") add_row(form, words[i])
  is_pure[form] = gsub(/(pure|elemental) /, "", before)
  is_bound_to_c[form] = line ~ /bind\(c/
  is_external[form] = this_module == ""
  sub(/recursive /, "", before)
  if (words[1] == "function")
    result_of[form] = match(line, /result\([a-z_]+/) ? substr(line, RSTART + 7, RLENGTH - 7) : name
  if (before != "") read_variables(form, before ":: " result_of[form], "")
  open_scope("procedure", name, form)
}

# Fills the rows that a declaration such as `integer, intent(in) :: a, b(:)` names.
function read_variables(form, line, comment,    attributes, items, count, i, name, bounds, text) {
  attributes = substr(line, 1, index(line, "::") - 1)
  split_list(attributes, items)
  text = type_cell(items[1])
  if (match(attributes, /, (allocatable|pointer|value|deferred)/))
    text = text "; " substr(attributes, RSTART + 2, RLENGTH - 2)
  count = split_list(substr(line, index(line, "::") + 2), items)
  for (i = 1; i <= count; i++) {
    name = bounds = items[i]
    sub(/[ (].*/, "", name)
    if (unit_of[form] == "type") add_row(form, name)
    if (comment != "") add_comment("f:" scope_name[depth], "\\param " name " " comment)
    if (match(bounds, / =>? /)) {
      cell[form, name, "default"] = "`" substr(bounds, RSTART + RLENGTH) "`"
      bounds = substr(bounds, 1, RSTART - 1)
    }
    bounds = substr(bounds, length(name) + 2, length(bounds) - length(name) - 2)
    # Without an interface, the compiler takes an array of any type for one of bytes.
    cell[form, name, "type"] = is_external[form] && text ~ /int8/ ? "any" : text
    cell[form, name, "rank"] = rank_cell(bounds)
    cell[form, name, "optional"] = attributes ~ /optional/
    cell[form, name, "intent"] = match(attributes, /intent\([a-z]+/) ? \
        substr(attributes, RSTART + 7, RLENGTH - 7) : ""
  }
}

function read_constants(line, comment,    type, items, count, i, name, value) {
  type = line ~ /^enumerator/ ? "integer" : substr(line, 1, index(line, ",") - 1)
  count = split_list(substr(line, index(line, "::") + 2), items)
  for (i = 1; i <= count; i++) {
    name = value = items[i]
    sub(/ .*/, "", name)
    if (!sub(/.*= */, "", value)) value = next_value
    next_value = value + 1
    add_entry(name, "constant", comment)
    type_of[name] = type_cell(type)
    value_of[name] = type == "integer" ? value : ""
  }
}

# Which names are public

function read_access(line, words,    items, count, i) {
  if (words[1] == "module") this_module = words[2]
  else if (line == "private") is_closed[this_module] = 1
  else if (words[1] == "use" && line !~ /intrinsic/) uses[this_module] = uses[this_module] line "\n"
  else if (line ~ /^(public|private) ::/) {
    count = split_list(substr(line, index(line, "::") + 2), items)
    for (i = 1; i <= count; i++) {
      if (words[1] == "public") is_listed[items[i]] = 1
      else is_private[this_module, items[i]] = 1
    }
  }
}

# Makes public what `module` itself defines and exports, unless `user` hides it.
function export_all(module, user,    e, name) {
  for (e = 1; e <= num_entries; e++) {
    if (module_of[name = entries[e]] != module) continue
    if ((module, name) in is_private || (user, name) in is_private) continue
    if (!(module in is_closed) || name in is_listed) is_public[name] = 1
  }
}

# A name from `only: new => old` takes the place of the old one.
function export_one(item,    pair, e) {
  if (split(item, pair, / => /) == 2) {
    for (e = 1; e <= num_entries; e++) if (entries[e] == pair[2]) entries[e] = pair[1]
    kind_of[pair[1]] = kind_of[pair[2]]
    forms_of[pair[1]] = forms_of[pair[2]]
    prose["f:" pair[1]] = prose["f:" pair[2]]
    mirrored["f:" pair[1]] = pair[1] " " pair[2]
  }
  is_public[pair[1]] = 1
}

function find_public_names(module,    lines, count, i, items, k) {
  export_all(module, module)
  count = module in is_closed ? 0 : split(uses[module], lines, "\n")
  for (i = 1; i < count; i++) {
    if (!sub(/.*only: /, "", lines[i])) export_all(substr(lines[i], 5), module)
    else for (k = split_list(lines[i], items); k > 0; k--) export_one(items[k])
  }
}
