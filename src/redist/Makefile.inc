pkginclude_HEADERS += include/crosstide/exchange.h include/crosstide/redist.h
libcore_la_SOURCES += src/redist/alias.c src/redist/alias.h src/redist/array_check.c \
  src/redist/array_check.h src/redist/builder.c src/redist/builder.h src/redist/calls.c \
  src/redist/compose.c src/redist/datatypes.c src/redist/defaults.c src/redist/derive.c \
  src/redist/derive.h src/redist/exchange.c src/redist/exchange.h src/redist/give_up.c \
  src/redist/give_up.h src/redist/handshake.c src/redist/handshake.h src/redist/hello.c \
  src/redist/hello.h src/redist/links.c src/redist/links.h src/redist/match_check.c \
  src/redist/match_check.h src/redist/offload.c src/redist/offload.h src/redist/placement.c \
  src/redist/placement.h \
  src/redist/order.c src/redist/order.h src/redist/p2p.c \
  src/redist/peers.c src/redist/peers.h src/redist/query.c src/redist/redist.c \
  src/redist/redist.h src/redist/repeats.c src/redist/repeats.h src/redist/request.c \
  src/redist/request.h src/redist/schedule.c src/redist/schedule.h src/redist/sequence_hash.h \
  src/redist/signature.c src/redist/signature.h src/redist/usage.c src/redist/usage.h \
  src/redist/variant.c src/redist/variant.h
