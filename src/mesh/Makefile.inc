pkginclude_HEADERS += include/crosstide/mesh.h
