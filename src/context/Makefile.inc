pkginclude_HEADERS += include/crosstide/context.h include/crosstide/sum.h
libcore_la_SOURCES += src/context/broadcast.c src/context/collect.c src/context/context.c \
  src/context/context.h src/context/exact.c src/context/exact.h src/context/items.c \
  src/context/items.h src/context/message.c src/context/print.c src/context/reduce.c \
  src/context/round.c src/context/round.h src/context/shift.c src/context/split.c \
  src/context/split.h src/context/sum.c src/context/transpose.c

if AVX2
noinst_LTLIBRARIES += libsplit_avx2.la
libsplit_avx2_la_SOURCES = src/context/split.c
libsplit_avx2_la_CFLAGS = $(AM_CFLAGS) -mavx2 -DSPLIT=xti_split_avx2
libcore_la_LIBADD += libsplit_avx2.la
endif
