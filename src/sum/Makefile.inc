pkginclude_HEADERS += include/crosstide/sum.h
libcore_la_SOURCES += src/sum/exact.c src/sum/exact.h src/sum/global.c src/sum/split.c \
  src/sum/split.h

if AVX2
noinst_LTLIBRARIES += libsplit_avx2.la
libsplit_avx2_la_SOURCES = src/sum/split.c
libsplit_avx2_la_CFLAGS = $(AM_CFLAGS) -mavx2 -DSPLIT=xti_split_avx2
libcore_la_LIBADD += libsplit_avx2.la
endif
