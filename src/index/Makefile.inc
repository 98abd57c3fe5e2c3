pkginclude_HEADERS += include/crosstide/idxlist.h
libcore_la_SOURCES += src/index/bounds.c src/index/derive.c src/index/extents.c \
  src/index/finder.c src/index/finder.h src/index/inspect.h src/index/intersect.c \
  src/index/list.c src/index/list.h src/index/pack.c src/index/range.c src/index/range.h \
  src/index/positions.c src/index/read.c src/index/section.c src/index/section.h \
  src/index/stripes.c src/index/stripes.h src/index/lookup.c src/index/lookup.h src/index/vector.c
