pkginclude_HEADERS += include/crosstide/field.h
libcore_la_SOURCES += src/shm/allocator.c src/shm/allocator.h src/shm/arena.c src/shm/arena.h \
  src/shm/blocks.c src/shm/blocks.h src/shm/channel.c src/shm/channel.h src/shm/direct.c \
  src/shm/direct.h src/shm/distance.c src/shm/distance.h src/shm/field.c src/shm/mapping.c \
  src/shm/mapping.h src/shm/neighbour.c src/shm/neighbour.h \
  src/shm/shared.c src/shm/sketch.c src/shm/sketch.h src/shm/spill.c src/shm/spill.h
