pkginclude_HEADERS += include/crosstide/xmap.h include/crosstide/xmap_algebra.h \
  include/crosstide/xmap_vtable.h
libcore_la_SOURCES += src/xmap/build.c src/xmap/build.h \
  src/xmap/directory.c src/xmap/directory.h src/xmap/from_lists.c src/xmap/index_run.c \
  src/xmap/index_run.h src/xmap/intersection.c src/xmap/iterator.c src/xmap/match.h \
  src/xmap/match_cyclic.c src/xmap/match_points.c src/xmap/match_reply.c src/xmap/match_runs.c \
  src/xmap/messages.h src/xmap/peers.c src/xmap/peers.h src/xmap/progression.c \
  src/xmap/progression.h src/xmap/query.c src/xmap/rearrange.c src/xmap/replies.c \
  src/xmap/requests.c src/xmap/sections.c src/xmap/short_lists.c src/xmap/short_lists.h \
  src/xmap/sorted_list.c src/xmap/sorted_list.h \
  src/xmap/splitters.c src/xmap/splitters.h src/xmap/stored.c src/xmap/stored.h \
  src/xmap/user_map.c
