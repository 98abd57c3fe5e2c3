libcore_la_SOURCES += src/comm/agree.c src/comm/agree.h src/comm/census.c src/comm/census.h \
  src/comm/collective.c src/comm/collective.h src/comm/comm.c src/comm/comm.h src/comm/rank_tree.c \
  src/comm/rank_tree.h src/comm/sparse.c src/comm/sparse.h src/comm/wait.c src/comm/wait.h
