pkginclude_HEADERS += include/crosstide/mosaic.h
libcore_la_SOURCES += src/mosaic/decomp.c src/mosaic/frame.c src/mosaic/frame.h src/mosaic/halo.c \
  src/mosaic/mosaic.c src/mosaic/mosaic.h src/mosaic/signed.c src/mosaic/unfold.c \
  src/mosaic/unfold.h
