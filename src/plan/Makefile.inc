libcore_la_SOURCES += src/plan/message.c src/plan/message.h src/plan/weigh.c src/plan/weigh.h \
  src/plan/weight.h
libcore_la_SOURCES += src/plan/serialize.c src/plan/serialize.h
