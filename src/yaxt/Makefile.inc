libcore_la_SOURCES += src/yaxt/bucket_gen.c src/yaxt/config.c src/yaxt/idxlist.c src/yaxt/mpi.c \
  src/yaxt/request.c src/yaxt/sort.c
