# Reads the Doxygen comments of the public C headers, and puts their text into Fortran's words.
# It relies on the layout that clang-format gives: a declaration starts in the first column.

function read_header(file,    header, line, more, comment, inside) {
  comment = inside = ""
  header = file
  sub(/.*\//, "", header)
  while ((getline line < file) > 0) {
    while (line ~ /\/\*/ && line !~ /\*\// && (getline more < file) > 0) line = line "\n" more
    if (line ~ /^ *\/\*\* /) {
      comment = comment_text(line)
      if (sub(/^\\file/, "", comment)) add_comment("c:" header, without_title(comment))
      continue
    }
    if (match(line, /\/\*\*</)) {
      more = substr(line, RSTART)
      line = substr(line, 1, RSTART - 1)
      if (more ~ /\*\/ *\};/) line = line "};"
      comment = comment_text(more)
    }
    if (line ~ /^[A-Za-z].*\(/)
      while (line !~ /[;{]/ && (getline more < file) > 0) line = line " " more
    inside = read_c_line(line, comment, inside, header)
    comment = ""
  }
  close(file)
}

# A first paragraph of a few words only repeats the title of its section.
function without_title(comment) {
  return match(comment, /^\n[^\n.]*\.(\n\n|\n *$)/) ? substr(comment, RLENGTH) : comment
}

function comment_text(text) {
  sub(/^ *\/\*\*<? */, "", text)
  sub(/ *\*\/.*/, "", text)
  gsub(/\n *\*( |$)/, "\n", text)
  gsub(/\n *\*\n/, "\n\n", text)
  return text
}

# `inside` is "struct NAME" or "enum NAME" within braces. Returns its value for the next line.
function read_c_line(line, comment, inside, header,    words) {
  if (line ~ /^(struct|enum)( [A-Za-z_]+)? \{/) {
    split(line, words, " ")
    inside = words[1] " " (words[2] == "{" ? "" : tolower(words[2]))
    if (words[2] != "{") {
      add_comment("c:" (words[1] == "enum" ? inside : tolower(words[2])), comment)
      comment = ""
    }
    sub(/^[^{]*\{/, "", line)
  }
  if (inside ~ /^enum/) read_enumerators(line, comment, substr(inside, 6))
  else if (inside != "") read_members(line, comment, substr(inside, 8))
  else if (comment != "") read_c_declaration(line, comment, header)
  return line ~ /^\}|\};/ ? "" : inside
}

function read_enumerators(line, comment, enum,    name) {
  gsub(/=[^,]*/, "", line)
  for (line = tolower(line); match(line, /xt_[a-z0-9_]+/); ) {
    name = substr(line, RSTART, RLENGTH)
    line = substr(line, RSTART + RLENGTH)
    enum_of[name] = enum
    if (enum != "") enumerators[enum] = enumerators[enum] " " name
    add_comment("c:" name, comment)
  }
}

function read_members(line, comment, struct,    members, count, i) {
  if (comment == "") return
  gsub(/\n */, " ", comment)
  gsub(/\[[^]]*\]|; *$/, "", line)
  count = split(line, members, ",")
  for (i = 1; i <= count; i++) {
    sub(/.*[ *]/, "", members[i])
    meaning["c:" struct, members[i]] = comment
  }
}

# A function, a macro or a typedef.
function read_c_declaration(line, comment, header,    key) {
  line = tolower(line)
  if (!match(line, /^#define xt_[a-z0-9_]+/) && !match(line, /\(\*xt_[a-z0-9_]+/) &&
      !match(line, /xt_[a-z0-9_]+[(;]/)) return
  key = substr(line, RSTART, RLENGTH)
  gsub(/^#define |[(*;]/, "", key)
  key = "c:" key
  add_comment(key, comment)
  header_of[key] = header
  for (; match(line, /struct xt_[a-z_]+/); line = substr(line, RSTART + RLENGTH))
    structs_of[key] = structs_of[key] " " substr(line, RSTART + 7, RLENGTH - 7)
}

# The names of an enum as a pattern, such as `xt_fold_*`. The first may stand apart: `xt_success`.
function enum_pattern(enum,    members, count, prefix, i) {
  count = split(enumerators[enum], members, " ")
  prefix = members[count]
  for (i = 2; i <= count; i++)
    while (index(members[i], prefix) != 1 || prefix !~ /_$/) sub(/.$/, "", prefix)
  if (count == 2 && prefix == "xt_") return "`" members[1] "` or `" members[2] "`"
  return (index(members[1], prefix) == 1 ? "" : "`" members[1] "` or ") "`" prefix "*`"
}

function fortran_name(word,    name) {
  name = tolower(word)
  sub(/\(\)$/, "", name)
  if (name in enumerators) return enum_pattern(name)
  if (word == "XT_INT_MAX") return "`huge(0_int64)`"
  if (name in is_public || word ~ /^xt_[a-z0-9_]*$/) return "`" name "`"
  sub(/\(\)$/, "", word)
  return "C's `" word "`"
}

# Where C passes NULL, Fortran leaves an optional argument out, or has a null handle.
function fortran_nulls(text) {
  gsub(/NULL is ignored/, "A null handle is ignored", text)
  gsub(/ignores NULL/, "ignores a null handle", text)
  gsub(/ Never NULL\./, "", text)
  gsub(/unless it is NULL/, "if it is present", text)
  gsub(/unless (that is|those are) NULL/, "if present", text)
  gsub(/If not NULL,/, "If present,", text)
  gsub(/may be NULL/, "may be left out", text)
  gsub(/may pass NULL for/, "may leave out", text)
  gsub(/may leave out it/, "may leave it out", text)
  gsub(/or NULL for/, "or leave out", text)
  gsub(/NULL for/, "leave it out for", text)
  gsub(/NULL if (there is none|neither)/, "leave it out &", text)
  gsub(/leave it out NULL/, "leave it out", text)
  gsub(/NULL (stands for|means)/, "the default is", text)
  gsub(/NULL (leaves|keeps|restores|makes)/, "leaving it out &", text)
  gsub(/leaving it out NULL/, "leaving it out", text)
  gsub(/\. leav/, ". Leav", text)
  gsub(/\. the default/, ". The default", text)
  gsub(/NULL/, "null", text)
  return text
}

# `*position` becomes `position`, `a[i]` becomes `a(i)`, and `a[j][i]` becomes `a(i, j)`.
function fortran_code(code,    parts) {
  if (code ~ /^`\*[a-z]/) return "`" substr(code, 3)
  if (code ~ /^`[a-z]+\[[a-z]+\]\[[a-z]+\]`$/) {
    split(code, parts, /[][]+/)
    return parts[1] "(" parts[3] ", " parts[2] ")`"
  }
  gsub(/\[/, "(", code)
  gsub(/\]/, ")", code)
  return code
}

# The byte 1 hides the NULL of a name such as MPI_DATATYPE_NULL from fortran_nulls.
function in_fortran_words(text,    done, word) {
  while (match(text, /`[^`]*`|(XT|Xt|xt)_[A-Za-z0-9_]*(\(\))?|[A-Za-z_]*NULL/)) {
    word = substr(text, RSTART, RLENGTH)
    done = done substr(text, 1, RSTART - 1)
    text = substr(text, RSTART + RLENGTH)
    if (word ~ /^(XT|Xt|xt)_/) word = fortran_name(word)
    else if (word ~ /_NULL$/) word = "`" substr(word, 1, length(word) - 4) "\001`"
    else word = fortran_code(word)
    done = done word
  }
  done = fortran_nulls(done text)
  gsub(/\001/, "NULL", done)
  gsub(/\)` in C/, ")`", done)
  gsub(/INT_MAX indices/, "`huge(0)` indices", done)
  return done
}
