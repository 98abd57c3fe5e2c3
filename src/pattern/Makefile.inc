libcore_la_SOURCES += src/pattern/contents.c src/pattern/contents.h src/pattern/copy.c \
  src/pattern/copy.h src/pattern/decode.c src/pattern/element.h src/pattern/encode.c \
  src/pattern/expand.c src/pattern/face.c src/pattern/face.h src/pattern/find.c \
  src/pattern/kernels.c src/pattern/kernels.h src/pattern/measure.c src/pattern/node.c \
  src/pattern/node.h src/pattern/occupancy.c src/pattern/occupancy.h src/pattern/overlap.c \
  src/pattern/concat.c src/pattern/element.c src/pattern/find.h src/pattern/read.c src/pattern/serialize.c \
  src/pattern/restride.c src/pattern/restride.h src/pattern/pattern.h src/pattern/tiles.h

if AVX2
noinst_LTLIBRARIES += libkernels_avx2.la
libkernels_avx2_la_SOURCES = src/pattern/kernels.c
libkernels_avx2_la_CFLAGS = $(AM_CFLAGS) -mavx2 -DKERNELS=xti_avx2_kernels
libcore_la_LIBADD += libkernels_avx2.la
endif
