pkginclude_HEADERS += include/crosstide/mesh.h
libcore_la_SOURCES += src/mesh/halo.c src/mesh/layers.c src/mesh/mesh.c src/mesh/mesh.h \
  src/mesh/rings.c
