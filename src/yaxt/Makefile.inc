libcore_la_SOURCES += src/yaxt/config.c src/yaxt/mpi.c src/yaxt/request.c src/yaxt/sort.c
