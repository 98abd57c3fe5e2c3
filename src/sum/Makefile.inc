pkginclude_HEADERS += include/crosstide/sum.h
libcore_la_SOURCES += src/sum/exact.c src/sum/exact.h src/sum/global.c src/sum/vector.c \
  src/sum/vector.h

if AVX2
noinst_LTLIBRARIES += libvector_sum_avx2.la
libvector_sum_avx2_la_SOURCES = src/sum/vector.c
libvector_sum_avx2_la_CFLAGS = $(AM_CFLAGS) -mavx2 -DVECTOR_SUM=xti_vector_sum_avx2
libcore_la_LIBADD += libvector_sum_avx2.la
endif
