pkginclude_HEADERS += include/crosstide/context.h
libcore_la_SOURCES += src/context/broadcast.c src/context/collect.c src/context/context.c \
  src/context/context.h src/context/items.c src/context/items.h src/context/message.c \
  src/context/print.c src/context/reduce.c src/context/round.c src/context/round.h \
  src/context/shift.c src/context/transpose.c
