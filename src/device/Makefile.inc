pkginclude_HEADERS += include/crosstide/device.h
libcore_la_SOURCES += src/device/collisions.c src/device/collisions.h src/device/context.c \
  src/device/context.h src/device/cuda.c src/device/cuda_api.h src/device/driver.c \
  src/device/driver.h src/device/hip.c src/device/locate.h \
  src/device/hash_table.c src/device/hash_table.h src/device/memory.c src/device/memory.h \
  src/device/numbers.h src/device/nvrtc.c src/device/nvrtc.h src/device/operands.h \
  src/device/program.c src/device/program.h src/device/run.c src/device/run.h \
  src/device/self_check.c src/device/self_check.h src/device/source.h src/device/stream.c \
  src/device/stream.h src/device/tables.c src/device/tables.h src/device/task.h \
  src/device/tasks.c src/device/tasks.h src/device/work.h

# The library holds the kernels as text, for the GPU's run-time compiler.
EXTRA_DIST += src/device/embed.awk src/device/kernels.c
nodist_libcore_la_SOURCES = src/device/source.c
CLEANFILES += src/device/source.c
src/device/source.c: src/device/embed.awk src/device/kernels.c src/device/locate.h \
  src/device/numbers.h src/device/operands.h src/device/task.h src/base/portable.h \
  src/op/formulas.h src/pattern/block.h src/plan/matrix.h src/plan/step.h
	$(AM_V_GEN)$(MKDIR_P) $(@D) && \
	  $(AWK) -v src=$(srcdir)/src -f $(srcdir)/src/device/embed.awk >$@.tmp && mv $@.tmp $@
