pkginclude_HEADERS += include/crosstide/exchange.h include/crosstide/field.h \
  include/crosstide/redist.h
