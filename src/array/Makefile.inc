pkginclude_HEADERS += include/crosstide/array.h
libcore_la_SOURCES += src/array/binomial.c src/array/build.c src/array/flat.c src/array/gather.c \
  src/array/halo.c src/array/layout.c src/array/layout.h src/array/pieces.c src/array/pieces.h \
  src/array/points.c src/array/query.c src/array/rules.c src/array/rules.h src/array/sources.c \
  src/array/sources.h src/array/sum.c src/array/transpose.c src/array/tree.c src/array/tree.h
