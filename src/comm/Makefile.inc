libcore_la_SOURCES += src/comm/comm.c src/comm/comm.h src/comm/wait.c src/comm/wait.h
libcore_la_SOURCES += src/comm/arena.c src/comm/arena.h src/comm/census.c src/comm/census.h \
  src/comm/field.c
libcore_la_SOURCES += src/comm/distance.c src/comm/distance.h
