pkginclude_HEADERS += include/crosstide/op.h
