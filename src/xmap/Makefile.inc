pkginclude_HEADERS += include/crosstide/xmap.h include/crosstide/xmap_algebra.h \
  include/crosstide/xmap_vtable.h
