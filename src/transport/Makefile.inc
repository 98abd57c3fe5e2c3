libcore_la_SOURCES += src/transport/datatype.c src/transport/datatype.h src/transport/local.c \
  src/transport/local.h src/transport/packed.c src/transport/transfer.c \
  src/transport/transport.h
