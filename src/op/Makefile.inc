pkginclude_HEADERS += include/crosstide/op.h
libcore_la_SOURCES += src/op/combine.c src/op/combine.h src/op/formulas.h src/op/kernels.c \
  src/op/kernels.h src/op/number.c src/op/number.h src/op/op.c src/op/op.h \
  src/op/scale.c src/op/scale.h
