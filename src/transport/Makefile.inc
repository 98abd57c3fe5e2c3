libcore_la_SOURCES += src/transport/datatype.c src/transport/datatype.h \
  src/transport/distinct.c src/transport/distinct.h \
  src/transport/mpi_message.c src/transport/mpi_message.h src/transport/packed.c \
  src/transport/packed.h src/transport/pipelined.c src/transport/pipelined.h \
  src/transport/pool.c src/transport/pool.h src/transport/self.c \
  src/transport/self.h src/transport/transport.c src/transport/transport.h
