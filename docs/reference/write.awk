# Writes the reference of Fortran modules, in Markdown:
#   awk -v features=mpi_f08 -v modules="NAME..." -f src/fortran/template.awk -f comments.awk \
#     -f headers.awk -f modules.awk -f write.awk INTRODUCTION.md.in HEADER.h... SOURCE...
#
# A section holds the procedures of one C header, whose opening comment introduces it. A missing
# description never stops the build; tests/fortran/test_reference.sh reports it.

BEGIN {
  for (a = 1; a < ARGC; a++) {
    if (ARGV[a] ~ /\.md\.in$/) while ((getline line < ARGV[a]) > 0) print line
    else if (ARGV[a] ~ /\.h$/) read_header(ARGV[a])
    else read_module(ARGV[a])
  }
  for (a = split(modules, module_names, " "); a > 0; a--) find_public_names(module_names[a])
  add_arguments()
  make_sections()
  write_index()
  for (s = 1; s <= num_sections; s++) if (members_of[sections[s]] != "") write_section(sections[s])
  exit
}

# Sections

function add_section(title) {
  if (!(title in members_of)) sections[++num_sections] = title
  members_of[title] = members_of[title]
  return title
}

# Reads the sections that a file's opening comment declares, and returns the title of the first.
function section_of_file(file,    line, comment, parts, count, i, header, title) {
  if (file in title_of) return title_of[file]
  title_of[file] = "Other procedures"
  while ((getline line < file) > 0 && line ~ /^!>/) comment = comment substr(line, 4) "\n"
  close(file)
  count = split(comment, parts, /\\section /)
  for (i = 2; i <= count; i++) {
    line = substr(parts[i], 1, index(parts[i], "\n") - 1)
    header = substr(line, 1, index(line, " ") - 1)
    title = section_of_header[header] = add_section(substr(line, length(header) + 2))
    mirrored["f:" title] = header
    add_comment("f:" title, substr(parts[i], length(line) + 2))
    if (i == 2) title_of[file] = title
  }
  return title_of[file]
}

function section_of(name,    header) {
  if (kind_of[name] == "type") return "Types"
  if (kind_of[name] == "constant") return "Constants"
  if (kind_of[name] == "interface") return "Procedures that you write"
  header = header_of[("c:" name) in header_of ? "c:" name : c_key(name)]
  if (header in section_of_header) return section_of_header[header]
  return name in api_of ? section_of_file(api_of[name]) : "Other procedures"
}

function make_sections(    e, name, title, pass) {
  for (e = 1; e <= num_entries; e++) if (entries[e] in api_of) section_of_file(api_of[entries[e]])
  for (pass = 1; pass <= 4; pass++) {
    for (e = 1; e <= num_entries; e++) {
      if (!((name = entries[e]) in is_public) || pass_of(name) != pass) continue
      title = add_section(section_of(name))
      members_of[title] = members_of[title] " " name
    }
  }
}

# The procedures of the templates come first, then the others, the types and the constants.
function pass_of(name) {
  return name in api_of ? 1 : kind_of[name] == "procedure" ? 2 : kind_of[name] == "constant" ? 4 : 3
}

function anchor(title) {
  title = tolower(title)
  gsub(/[^a-z0-9_ -]/, "", title)
  gsub(/ /, "-", title)
  return title
}

function write_index(    s) {
  print "\n## Contents\n"
  for (s = 1; s <= num_sections; s++)
    if (members_of[sections[s]] != "") print "- [" sections[s] "](#" anchor(sections[s]) ")"
}

function write_section(title,    members, count, i, links) {
  print "\n## " title
  write_text(description(title))
  count = split(members_of[title], members, " ")
  if (title == "Constants") return write_constants(members, count)
  for (i = 1; i <= count; i++)
    if (members[i] !~ /^operator/) links = links ", [" members[i] "](#" members[i] ")"
  print ""
  write_wrapped(substr(links, 3), "", "", "")
  for (i = 1; i <= count; i++) write_entry(members[i])
}

# Text

function write_wrapped(text, first_indent, indent, continuation,    words, count, i, line) {
  count = split(text, words, " ")
  line = first_indent words[1]
  for (i = 2; i <= count; i++) {
    # Markdown takes a line that starts with a sign or a number for an item of a list.
    if (length(line words[i]) < 100 || words[i] ~ /^([-+*]|[0-9]+\.)$/) {
      line = line " " words[i]
    } else {
      print line continuation
      line = indent words[i]
    }
  }
  print line
}

# A sentence may start with the name of a variable, such as x, or with netCDF.
function as_sentences(text) {
  text = trim(in_fortran_words(text))
  if (text != "" && text !~ /[.*]$/) text = text "."
  return text ~ /^([b-z] |net)/ ? text : toupper(substr(text, 1, 1)) substr(text, 2)
}

function write_text(text,    parts, count, i) {
  count = split(text, parts, /\n\n+/)
  for (i = 1; i <= count; i++) {
    print ""
    write_wrapped(as_sentences(parts[i]), "", "", "")
  }
}

function text_cell(text) {
  text = as_sentences(text)
  gsub(/\n+/, " ", text)
  gsub(/\|/, "\\|", text)
  return text
}

# Entries

function write_entry(name,    specifics, forms, count, i) {
  print "\n### " name
  write_text(description(name))
  for (i = split(specifics_of[name], specifics, /, /); i > 0; i--)
    forms_of[name] = forms_of[specifics[i]] forms_of[name]
  count = split(forms_of[name], forms, " ")
  split("", is_explained)
  for (i = 1; i <= count; i++) {
    if (kind_of[name] == "type") write_type(name, forms[i])
    else write_form(name, forms[i], kind_of[name] == "interface")
  }
  for (i = 1; i <= count; i++) write_private_interfaces(forms[i])
}

# The statement that calls a procedure, or the first one of a procedure that the user writes.
function signature(name, form, is_users,    keywords, count, i, list) {
  count = split(keywords_of[form], keywords, " ")
  if (name ~ /^operator/) return "result = " keywords[1] " " substr(name, 10, 2) " " keywords[2]
  for (i = 1; i <= count; i++)
    list = list (i > 1 ? ", " : "") (cell[form, keywords[i], "optional"] ? "[" keywords[i] "]" : \
        keywords[i])
  if (is_users) return unit_of[form] " " name "(" list ")" (is_bound_to_c[form] ? " bind(c)" : "")
  return (unit_of[form] == "function" ? "result = " : "call ") name "(" list ")"
}

function write_form(name, form, is_users,    keywords, count, i, k, intent, is_optional) {
  print ""
  write_wrapped(signature(name, form, is_users), "    ", "        ", " &")
  if (is_pure[form]) print "\nIt is pure."
  if (is_external[form]) print "\nIt has no explicit interface, so its arguments take no keywords."
  count = split(keywords_of[form], keywords, " ")
  if (count == 0 && !(form in result_of)) return
  print "\n| Keyword | Type | Rank | Intent | Meaning |\n|---|---|---|---|---|"
  for (i = 1; i <= count; i++) {
    k = keywords[i]
    intent = cell[form, k, "intent"]
    is_optional = cell[form, k, "optional"] + 0
    if (is_optional) intent = intent (intent == "" ? "" : ", ") "optional"
    write_row("`" k "`", form, k, intent, keyword_meaning(name, k, is_optional))
  }
  if (form in result_of) write_row("result", form, result_of[form], "", result_meaning(name))
}

function write_row(label, form, keyword, fourth, text) {
  if (text != "" && is_explained[label]++) text = "As above"
  print "| " label " | " cell[form, keyword, "type"] " | " cell[form, keyword, "rank"] " | " \
      fourth " | " text_cell(text) " |"
}

# An interface that is not public has no entry, so it is shown where it is asked for.
function write_private_interfaces(form,    keywords, count, i, name) {
  count = split(keywords_of[form], keywords, " ")
  for (i = 1; i <= count; i++) {
    name = cell[form, keywords[i], "type"]
    if (!sub(/^`procedure\(/, "", name) || !sub(/\).*/, "", name)) continue
    if (name == "" || name in is_public) continue
    print "\n`" keywords[i] "` is your procedure, with this interface."
    write_text(description(name))
    split("", is_explained)
    write_form(name, trim(forms_of[name]), 1)
  }
}

function write_type(name, form,    keywords, count, i, k) {
  count = split(keywords_of[form], keywords, " ")
  if (count == 1 && keywords[1] ~ /^(cptr|address|description)$/) {
    print "\nIt is opaque, and null by default."
    return
  }
  print "\n| Component | Type | Rank | Default | Meaning |\n|---|---|---|---|---|"
  for (i = 1; i <= count; i++) {
    k = keywords[i]
    write_row("`" k "`", form, k, cell[form, k, "default"] "", keyword_meaning(name, k, 0))
  }
}

# One table for each of C's named enums, and a last one for the other constants.
function write_constants(members, count,    i, enum, enums, num_enums, rows, name) {
  for (i = 1; i <= count; i++) {
    enum = enum_of[name = members[i]]
    if (enum != "" && !(enum in rows)) enums[++num_enums] = enum
    rows[enum] = rows[enum] "\n| `" name "` | " type_of[name] " | " value_of[name] " | " \
        text_cell(description(name)) " |"
  }
  enums[++num_enums] = ""
  for (i = 1; i <= num_enums; i++) {
    print "\n#### " (enums[i] == "" ? "Other constants" : enum_pattern(enums[i]))
    write_text(prose["c:enum " enums[i]] "")
    print "\n| Constant | Type | Value | Meaning |\n|---|---|---|---|" rows[enums[i]]
  }
}
