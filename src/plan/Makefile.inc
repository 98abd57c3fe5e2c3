libcore_la_SOURCES += src/plan/convert.c src/plan/convert.h src/plan/fill.c src/plan/fill.h
libcore_la_SOURCES += src/plan/batch.c src/plan/batch.h src/plan/combine.c src/plan/combine.h \
  src/plan/copy.c src/plan/copy.h src/plan/kernels.c src/plan/kernels.h src/plan/message.c \
  src/plan/message.h src/plan/plan.c src/plan/plan.h src/plan/seek.c src/plan/seek.h \
  src/plan/serialize.c src/plan/serialize.h src/plan/tiles.h src/plan/view.c src/plan/weigh.c \
  src/plan/weigh.h src/plan/weight.h src/plan/columns.h
libcore_la_SOURCES += src/plan/matrix.h src/plan/multiply.c src/plan/multiply.h \
  src/plan/product.c src/plan/product.h src/plan/step.h

if AVX2
noinst_LTLIBRARIES += libmultiply_avx2.la
libmultiply_avx2_la_SOURCES = src/plan/multiply.c
libmultiply_avx2_la_CFLAGS = $(AM_CFLAGS) -mavx2 -DKERNELS=xti_avx2_multiply
libcore_la_LIBADD += libmultiply_avx2.la
noinst_LTLIBRARIES += libkernels_avx2.la
libkernels_avx2_la_SOURCES = src/plan/kernels.c
libkernels_avx2_la_CFLAGS = $(AM_CFLAGS) -mavx2 -DKERNELS=xti_avx2_kernels
libcore_la_LIBADD += libkernels_avx2.la
endif
