pkginclude_HEADERS += include/crosstide/decomp.h include/crosstide/distribution.h
libcore_la_SOURCES += src/decomp/axis.c src/decomp/axis.h src/decomp/block_list.c \
  src/decomp/block_list.h src/decomp/blocks.c src/decomp/boxes.c src/decomp/boxes.h \
  src/decomp/boxmap.c src/decomp/chunks.c src/decomp/chunks.h src/decomp/decomp.c \
  src/decomp/decomp.h src/decomp/distribution.c src/decomp/distribution.h \
  src/decomp/fingerprint.c src/decomp/fingerprint.h src/decomp/geometry.c src/decomp/geometry.h \
  src/decomp/idxlist.c src/decomp/neighbours.c src/decomp/neighbours.h src/decomp/own_boxes.c \
  src/decomp/parse.c src/decomp/process_grid.c src/decomp/query.c src/decomp/region.c \
  src/decomp/region.h src/decomp/storage.c
