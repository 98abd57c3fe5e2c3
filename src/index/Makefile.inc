pkginclude_HEADERS += include/crosstide/idxlist.h
libcore_la_SOURCES += src/index/inspect.h
