pkginclude_HEADERS += include/crosstide/registry.h
libcore_la_SOURCES += src/registry/add.c src/registry/cache.c src/registry/cache.h \
  src/registry/exchange.c \
  src/registry/names.c src/registry/names.h src/registry/redists.c src/registry/registry.c \
  src/registry/registry.h
