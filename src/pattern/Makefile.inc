libcore_la_SOURCES += src/pattern/block.h src/pattern/concat.c src/pattern/contents.c \
  src/pattern/contents.h src/pattern/decode.c src/pattern/element.c src/pattern/element.h \
  src/pattern/encode.c src/pattern/expand.c src/pattern/find.c src/pattern/find.h \
  src/pattern/measure.c src/pattern/node.c src/pattern/node.h src/pattern/occupancy.c \
  src/pattern/occupancy.h src/pattern/overlap.c src/pattern/pattern.h src/pattern/read.c \
  src/pattern/restride.c src/pattern/restride.h src/pattern/serialize.c
