# awk -v features="..." -v level=O2 -f expand.awk ways.txt calls.txt
# Writes a subroutine for each module, group of calls, way, and choice of the target attribute.
BEGIN { FS = " *\\| *" }
/^#/ || NF < 2 { next }
NR == FNR {
  num_ways++
  for (k = 1; k <= 5; k++) way[num_ways, k] = $k
  next
}
/^= / {
  group_type[++num_groups] = substr($1, 3)
  group_values[num_groups] = $2
  next
}
{
  num_calls++
  group_of[num_calls] = num_groups
  for (k = 1; k <= 3; k++) call[num_calls, k] = $k
}

function replace(text, old, new,    at, done) {
  while ((at = index(text, old))) {
    done = done substr(text, 1, at - 1) new
    text = substr(text, at + length(old))
  }
  return done text
}

function lines(text,    parts, count, i, done, cut) {
  count = split(text, parts, /; */)
  for (i = 1; i <= count; i++) {
    for (; length(parts[i]) > 110; parts[i] = substr(parts[i], cut + 1)) {
      for (cut = 110; substr(parts[i], cut, 1) != " "; cut--) {}
      done = done "    " substr(parts[i], 1, cut) "&\n"
    }
    if (parts[i] != "") done = done "    " parts[i] "\n"
  }
  return done
}

function applies(c, w, module, is_target,    needs, has) {
  needs = call[c, 1]
  has = way[w, 2]
  if (module == "yaxt" ? needs !~ /[yY]/ : needs ~ /Y/) return 0
  if (has ~ /x/ && needs ~ /[wk]/ || has ~ /0/ && needs !~ /0/ || needs ~ /t/ && !is_target) return 0
  if (has ~ /2/ && needs !~ (module == "yaxt" ? "2" : "[23]")) return 0
  if (needs ~ /k/ && features ~ /gfortran/) return module == "yaxt" ? has !~ /c/ : is_target || has !~ /s/
  return 1
}

function write_subroutine(module, g, w, is_target,    c, body, array, type, name, declarations) {
  type = group_type[g]
  array = way[w, 5]
  if (way[w, 2] ~ /n/ && type !~ /^(integer|real)/) return
  for (c = 1; c <= num_calls; c++) {
    if (group_of[c] != g || !applies(c, w, module, is_target)) continue
    if (call[c, 1] ~ /w/) body = body lines(array " = " (way[w, 2] ~ /2/ ? "square" : "v"))
    body = body lines(replace(call[c, 2] "; result = " call[c, 3], "@", array))
    body = body "    call note(" c ", " (way[w, 2] ~ /0/ ? 2 : 1) ")\n"
  }
  if (body == "") return
  name = "try_" ++num_subroutines
  runs = runs "    call " name "()\n"
  declarations = "T :: v(4), twice(8), square(2, 2); " way[w, 3]
  declarations = replace(replace(declarations, "T", type), "+", is_target ? ", target" : "")
  printf "  subroutine %s()\n%s", name, lines(declarations)
  print "    current_way = \"" way[w, 1] (is_target ? " with target" : "") " in module " module "\""
  printf "%s", lines("v = " group_values[g] "; twice(1::2) = v; twice(2::2) = v; square(:, 1) = v(:2)")
  printf "%s%s", lines("square(:, 2) = v(3:); " way[w, 4]), body
  if (array == "copy()")
    printf "  contains\n%s", lines("function copy(); " type ", allocatable :: copy(:); copy = pack(twice, odd); end function")
  print "  end subroutine"
}

function write_module(module,    g, w) {
  runs = ""
  print "module ways_of_" module "_" level "\n  use, intrinsic :: iso_fortran_env, only: int64, real64"
  print "  use " module "\n  use ways_fixture\n  implicit none\n  private"
  print "  public :: try_" module "\ncontains"
  for (w = 1; w <= num_ways; w++)
    for (g = 1; g <= num_groups; g++) {
      write_subroutine(module, g, w, 0)
      if (way[w, 3] ~ /\+/) write_subroutine(module, g, w, 1)
    }
  print "  subroutine try_" module "()\n" runs "  end subroutine\nend module"
}

END {
  write_module("crosstide")
  write_module("yaxt")
  print "program test_ways\n  use ways_fixture"
  print "  use ways_of_crosstide_" level "\n  use ways_of_yaxt_" level
  print "  implicit none\n  call set_up(" num_calls ")\n  call try_crosstide()\n  call try_yaxt()"
  print "  call finish()\nend program"
}
