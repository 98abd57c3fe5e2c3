pkginclude_HEADERS += include/crosstide/field.h
libcore_la_SOURCES += src/shm/allocator.c src/shm/allocator.h src/shm/arena.c src/shm/arena.h \
  src/shm/blocks.c src/shm/blocks.h src/shm/channel.c src/shm/channel.h src/shm/choice.c \
  src/shm/choice.h src/shm/direct.c src/shm/direct.h src/shm/distance.c src/shm/distance.h \
  src/shm/field.c src/shm/layout.c src/shm/layout.h src/shm/mapping.c src/shm/mapping.h \
  src/shm/neighbour.c src/shm/neighbour.h src/shm/protocol.h src/shm/receiver.c \
  src/shm/receiver.h src/shm/sender.c src/shm/sender.h src/shm/shared.c src/shm/shared.h \
  src/shm/transfer.h src/shm/pingpong.c src/shm/pingpong.h
