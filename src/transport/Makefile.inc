libcore_la_SOURCES += src/transport/channel.c src/transport/channel.h src/transport/datatype.c \
  src/transport/datatype.h src/transport/direct.c src/transport/direct.h src/transport/local.c \
  src/transport/local.h src/transport/message.c src/transport/message.h src/transport/packed.c \
  src/transport/shared.c src/transport/sketch.c src/transport/sketch.h src/transport/transfer.c \
  src/transport/transport.h src/transport/spill.c src/transport/spill.h
