#!/bin/sh
# yaxt-links.sh install|uninstall YAXT_PREFIX LIBRARIES HEADERS: the links that make a folder two
# levels below libdir look like an installed YAXT. Run it in the build folder. The links are
# relative, so that a staged install can be moved.
set -eu
action=$1 prefix=$2 libraries=$3 headers=$4

if [ "$action" = uninstall ]; then
  for pair in $libraries; do rm -f "$prefix/lib/${pair%:*}".* "$prefix/lib/${pair#*:}".*; done
  for header in $headers; do rm -f "$prefix/include/xt/$header.h"; done
  exit
fi

mkdir -p "$prefix/lib" "$prefix/include/xt"
for header in $headers; do ln -sf ../yaxt.h "$prefix/include/xt/$header.h"; done
for pair in $libraries; do
  ours=${pair%:*} theirs=${pair#*:}
  field() { sed -n "s/^$1='\(.*\)'\$/\1/p" "$ours.la"; }
  soname=$(field dlname) names=$(field library_names) archive=$(field old_library)
  # A program asks the loader for our own name, which must therefore lie on the same rpath.
  if [ -n "$soname" ]; then ln -sf "../../../$soname" "$prefix/lib/$soname"; fi
  for file in ${names##* } $archive; do
    ln -sf "../../../$file" "$prefix/lib/$theirs${file#"$ours"}"
  done
done
