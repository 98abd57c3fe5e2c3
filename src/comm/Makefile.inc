libcore_la_SOURCES += src/comm/agree.c src/comm/agree.h src/comm/collective.c \
  src/comm/collective.h src/comm/comm.c src/comm/comm.h src/comm/control.c src/comm/control.h \
  src/comm/deadlock.c src/comm/deadlock.h src/comm/departure.c src/comm/departure.h \
  src/comm/endpoint.c src/comm/endpoint.h src/comm/need.c src/comm/need.h src/comm/node.c \
  src/comm/node.h src/comm/rank_tree.c src/comm/rank_tree.h src/comm/request.c \
  src/comm/request.h src/comm/service.c src/comm/service.h src/comm/sparse.c src/comm/sparse.h \
  src/comm/twin.c src/comm/twin.h src/comm/wait.c src/comm/wait.h \
  src/comm/label.c src/comm/label.h
