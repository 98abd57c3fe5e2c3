# Keeps the comments of the Fortran reference, and finds the ones that describe an entry.
#
# A comment is stored under a key: "c:" or "f:" for its language, and the name in lower case. An
# entry takes the C comment of its name, and then its Fortran comment. src/fortran/api/README.md
# lists the commands that a Fortran comment may use to change that.
#
# gawk 5.2 can crash when a function is passed an unset value. So in this folder every argument is
# given, and an array element that may be unset is joined to "" first.

# Splits a comment into its paragraphs and its commands. A key may get several comments.
function add_comment(key, comment,    lines, count, i, line, command, text) {
  command = text = ""
  count = split(comment "\n\\end", lines, "\n")
  for (i = 1; i <= count; i++) {
    line = trim(lines[i])
    if (line != "" && line !~ /^\\/) {
      text = text (text == "" ? "" : " ") line
      continue
    }
    add_part(key, command, text)
    command = text = ""
    if (match(line, /^\\[a-z]+/)) {
      command = substr(line, 2, RLENGTH - 1)
      text = trim(substr(line, RLENGTH + 1))
    }
  }
}

function add_part(key, command, text,    keywords, count, i) {
  if (command == "param" || command == "common") {
    count = split(substr(text, 1, index(text, " ") - 1), keywords, ",")
    for (i = 1; i <= count; i++)
      meaning[command == "param" ? key : "common", keywords[i]] = substr(text, index(text, " ") + 1)
  } else if (command == "return") {
    returns[key] = text
  } else if (command == "from") {
    mirrored[key] = tolower(text)
  } else if (command == "omit") {
    omitted[key] = omitted[key] text "\n"
  } else if (text != "") {
    if (command == "instead") replaces_c[key] = 1
    prose[key] = paragraphs(prose[key] "", text)
  }
}

function paragraphs(first, second) {
  return first (first != "" && second != "" ? "\n\n" : "") second
}

# The key of the C comment that describes a Fortran name.
function c_key(name,    words) {
  return "c:" (split(mirrored["f:" name], words, " ") ? words[1] : name)
}

# Drops each sentence that holds one of the phrases, which are one a line.
function omit_sentences(text, phrases,    list, count, i, kept, sentence) {
  count = split(phrases, list, "\n")
  while (text != "") {
    sentence = match(text, /\.\*?[ \n]+/) ? substr(text, 1, RSTART + RLENGTH - 1) : text
    text = substr(text, length(sentence) + 1)
    for (i = 1; i < count; i++)
      if (index(sentence, list[i])) sentence = sentence ~ /\n$/ ? "\n\n" : ""
    kept = kept sentence
  }
  gsub(/^[ \n]+|[ \n]+$/, "", kept)
  return kept
}

function description(name,    key) {
  key = "f:" name
  if (key in replaces_c) return prose[key]
  return paragraphs(omit_sentences(prose[c_key(name)] "", omitted[key] ""), prose[key] "")
}

function result_meaning(name) {
  return returns[("f:" name) in returns ? "f:" name : c_key(name)] ""
}

# What the comments on a C name say of a keyword. It may be a member of a struct that the function
# takes, or a parameter of the function that the comment starts by referring to.
function c_meaning(name, keyword, depth,    key, structs, count, i, text) {
  key = "c:" name
  if ((key, keyword) in meaning) return meaning[key, keyword]
  count = split(structs_of[key], structs, " ")
  for (i = 1; i <= count; i++)
    if (("c:" structs[i], keyword) in meaning) return meaning["c:" structs[i], keyword]
  text = prose[key]
  sub(/\. .*/, "", text)
  if (depth > 2 || !match(text, /xt_[a-z0-9_]+\(\)/)) return ""
  return c_meaning(substr(text, RSTART, RLENGTH - 2), keyword, depth + 1)
}

# What an argument or a component means. `\from` may also name other Fortran entries.
function keyword_meaning(name, keyword, is_optional,    sources, count, i, text) {
  count = split(name " " mirrored["f:" name], sources, " ")
  for (i = 1; i <= count; i++)
    if (("f:" sources[i], keyword) in meaning) return meaning["f:" sources[i], keyword]
  if (name in alias_of) return keyword_meaning(alias_of[name], keyword, is_optional)
  for (i = 1; i <= count; i++)
    if ((text = c_meaning(sources[i], keyword, 0)) != "") return text
  if (is_optional && ("common", keyword "?") in meaning) return meaning["common", keyword "?"]
  return ("common", keyword) in meaning ? meaning["common", keyword] : ""
}
