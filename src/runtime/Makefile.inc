libcore_la_SOURCES += src/runtime/report.c src/runtime/report.h src/runtime/start_and_end.c
