pkginclude_HEADERS += include / crosstide / context.h include / crosstide /
                      sum.h libcore_la_SOURCES += src / context / exact.h
