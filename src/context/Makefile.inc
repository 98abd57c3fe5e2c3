pkginclude_HEADERS += include/crosstide/context.h
libcore_la_SOURCES += src/context/broadcast.c src/context/call.c src/context/call.h \
  src/context/collect.c src/context/context.c src/context/context.h src/context/type.c \
  src/context/type.h src/context/message.c src/context/print.c src/context/reduce.c \
  src/context/shift.c src/context/transpose.c
