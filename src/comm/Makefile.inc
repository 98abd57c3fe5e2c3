libcore_la_SOURCES += src/comm/agree.c src/comm/agree.h src/comm/census.c src/comm/census.h \
  src/comm/comm.c src/comm/comm.h src/comm/sparse.c src/comm/sparse.h src/comm/wait.c \
  src/comm/wait.h
