pkginclude_HEADERS += include/crosstide/field.h
libcore_la_SOURCES += src/shm/arena.c src/shm/arena.h src/shm/channel.c src/shm/channel.h \
  src/shm/direct.c src/shm/direct.h src/shm/distance.c src/shm/distance.h src/shm/field.c \
  src/shm/shared.c src/shm/sketch.c src/shm/sketch.h src/shm/spill.c src/shm/spill.h
