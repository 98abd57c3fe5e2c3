pkginclude_HEADERS += include/crosstide/decomp.h include/crosstide/distribution.h \
  include/crosstide/registry.h
libcore_la_SOURCES += src/decomp/axis.c src/decomp/axis.h src/decomp/blocks.c src/decomp/boxmap.c \
  src/decomp/comb.c src/decomp/comb.h src/decomp/decomp.c src/decomp/decomp.h \
  src/decomp/distribution.c src/decomp/distribution.h src/decomp/fingerprint.c \
  src/decomp/fingerprint.h src/decomp/geometry.c src/decomp/geometry.h src/decomp/parse.c \
  src/decomp/process_grid.c src/decomp/query.c src/decomp/registry.c src/decomp/registry.h \
  src/decomp/registry_cache.c src/decomp/storage.c \
  src/decomp/transfer.c src/decomp/transfer.h
