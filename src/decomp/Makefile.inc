pkginclude_HEADERS += include/crosstide/decomp.h include/crosstide/distribution.h \
  include/crosstide/registry.h
