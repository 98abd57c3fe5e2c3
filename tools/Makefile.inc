bin_PROGRAMS += tools/crosstide-replay
dist_man_MANS = tools/crosstide-replay.1

# The parts that need no running job, which the tests link too.
noinst_LTLIBRARIES += tools/libreplay.la
tools_libreplay_la_SOURCES = tools/arrays.c tools/arrays.h tools/dump.c tools/dump.h \
  tools/field.c tools/field.h tools/metis.c tools/metis.h tools/progress.c tools/progress.h \
  tools/scanner.c tools/scanner.h tools/text.c tools/text.h

tools_crosstide_replay_SOURCES = tools/input.c tools/input.h tools/measure.c tools/measure.h \
  tools/options.c tools/options.h tools/replay.c tools/report.c tools/report.h tools/share.c \
  tools/share.h tools/svg.c
tools_crosstide_replay_LDADD = tools/libreplay.la libcrosstide.la -lm
