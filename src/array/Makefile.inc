pkginclude_HEADERS += include/crosstide/array.h
