pkginclude_HEADERS += include/crosstide/context.h include/crosstide/sum.h
libcore_la_SOURCES += src/context/exact.c src/context/exact.h src/context/split.c \
  src/context/split.h src/context/sum.c

if AVX2
noinst_LTLIBRARIES += libsplit_avx2.la
libsplit_avx2_la_SOURCES = src/context/split.c
libsplit_avx2_la_CFLAGS = $(AM_CFLAGS) -mavx2 -DSPLIT=xti_split_avx2
libcore_la_LIBADD += libsplit_avx2.la
endif
