pkginclude_HEADERS += include/crosstide/remap.h
libcore_la_SOURCES += src/remap/conserve.c src/remap/deliver.c src/remap/deliver.h \
  src/remap/links.c src/remap/links.h src/remap/lower.c src/remap/lower.h src/remap/remap.c \
  src/remap/reverse.c src/remap/reverse.h src/remap/rows.c src/remap/rows.h src/remap/sources.c \
  src/remap/sources.h src/remap/vector.c src/remap/vector.h src/remap/weights.c \
  src/remap/layouts.c src/remap/remap.h
