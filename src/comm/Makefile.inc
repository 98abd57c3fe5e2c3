libcore_la_SOURCES += src/comm/comm.c src/comm/comm.h src/comm/wait.c src/comm/wait.h
