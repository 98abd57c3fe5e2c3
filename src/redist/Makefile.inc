pkginclude_HEADERS += include/crosstide/exchange.h include/crosstide/redist.h
libcore_la_SOURCES += src/redist/alias.c src/redist/alias.h src/redist/array_check.h \
  src/redist/array_check.c \
  src/redist/builder.h src/redist/compose.c src/redist/datatypes.c src/redist/defaults.c \
  src/redist/exchange.c src/redist/flight.c src/redist/flight.h src/redist/greeting.c \
  src/redist/greeting.h src/redist/handshake.c src/redist/order.c src/redist/order.h \
  src/redist/p2p.c src/redist/query.c src/redist/redist.c src/redist/redist.h \
  src/redist/report.c src/redist/report.h src/redist/request.h src/redist/schedule.c \
  src/redist/schedule.h src/redist/variant.c src/redist/variant.h
