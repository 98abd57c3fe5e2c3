bin_PROGRAMS += tools/crosstide-replay
dist_man_MANS = tools/crosstide-replay.1

# The parts that need no running job, which the tests link too.
noinst_LTLIBRARIES += tools/libreplay.la
tools_libreplay_la_SOURCES = tools/arrays.c tools/arrays.h tools/colours.c tools/colours.h \
  tools/dump.c tools/dump.h tools/field.c tools/field.h tools/format.c tools/format.h \
  tools/metis.c tools/metis.h tools/progress.c tools/progress.h tools/scanner.c tools/scanner.h \
  tools/size_order.c tools/size_order.h tools/sums.c tools/sums.h tools/text.c tools/text.h

tools_crosstide_replay_SOURCES = tools/halos.c tools/halos.h tools/input.c tools/input.h \
  tools/job.h tools/json.c tools/links.c tools/links.h tools/measure.c tools/measure.h \
  tools/netcdf_input.c tools/netcdf_input.h tools/options.c tools/options.h tools/picture.c \
  tools/planes.c tools/planes.h tools/replay.c tools/report.c tools/report.h tools/share.c \
  tools/share.h tools/svg.c tools/svg.h tools/traffic.c tools/traffic.h tools/weights.c \
  tools/weights.h
tools_crosstide_replay_CPPFLAGS = $(AM_CPPFLAGS) $(NETCDF_CFLAGS)
tools_crosstide_replay_LDADD = tools/libreplay.la $(weights_file_libs) libcrosstide.la \
  $(NETCDF_LIBS) -lm
if HAVE_NETCDF
tools_crosstide_replay_SOURCES += tools/netcdf_file.c tools/netcdf_file.h
endif
