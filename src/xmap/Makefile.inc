pkginclude_HEADERS += include/crosstide/xmap.h include/crosstide/xmap_algebra.h \
  include/crosstide/xmap_vtable.h
libcore_la_SOURCES += src/xmap/boxes.c src/xmap/collate.c \
  src/xmap/dense.c src/xmap/dense.h src/xmap/directory.c src/xmap/directory.h src/xmap/draft.c \
  src/xmap/draft.h src/xmap/from_lists.c src/xmap/intersection.c src/xmap/iterator.c \
  src/xmap/match.h src/xmap/match_cyclic.c src/xmap/match_points.c src/xmap/match_reply.c \
  src/xmap/match_strands.c src/xmap/messages.h src/xmap/peers.c src/xmap/peers.h \
  src/xmap/progression.c src/xmap/progression.h src/xmap/query.c src/xmap/rearrange.c \
  src/xmap/requests.c src/xmap/side.c src/xmap/side.h src/xmap/splitters.c src/xmap/splitters.h \
  src/xmap/stored.c src/xmap/stored.h src/xmap/strand.c src/xmap/strand.h src/xmap/user_map.c
