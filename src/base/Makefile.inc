pkginclude_HEADERS += include/crosstide/config.h include/crosstide/core.h
libcore_la_SOURCES += src/base/alloc.c src/base/alloc.h src/base/arith.h src/base/config.c \
  src/base/config.h src/base/dense_sort.c src/base/dense_sort.h src/base/error.c \
  src/base/error.h src/base/fpenv.h src/base/lifecycle.c \
  src/base/lifecycle.h src/base/lock.h src/base/map_clock.c src/base/map_clock.h \
  src/base/portable.h src/base/search.h src/base/sort.c src/base/sort.h
libcore_la_SOURCES += src/base/host_access.c src/base/host_access.h
