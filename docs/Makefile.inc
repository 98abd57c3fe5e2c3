# The installed manual keeps the folders of the source, so that its links hold in both places.
in_source = $(patsubst $(srcdir)/%,%,$(wildcard $(addprefix $(srcdir)/,$(1))))
manual_pages = $(filter-out $(fortran_references),$(call in_source,docs/*.md docs/*.svg docs/*.png))
manual_examples = $(call in_source,examples/*.[ch] examples/*.f90 examples/*/*.[ch] examples/*/*.f90)
nobase_dist_doc_DATA = README.md ChangeLog LICENSE $(manual_pages) $(manual_examples)
nobase_doc_DATA = $(fortran_references)

# The Fortran reference needs only awk, and is the same whichever compiler builds the modules.
fortran_references = docs/fortran-reference.md docs/fortran-reference-yaxt.md
reference_scripts = src/fortran/template.awk docs/reference/comments.awk \
  docs/reference/headers.awk docs/reference/modules.awk docs/reference/write.awk
reference_shared = $(sort $(call in_source,include/crosstide/*.h)) src/fortran/types.f90.in \
  src/fortran/common.f90 src/fortran/user_xmap.f90
reference_of_crosstide = docs/reference/crosstide.md.in $(reference_shared) \
  src/fortran/procedures.f90.in src/fortran/netcdf.f90.in src/fortran/crosstide.f90
reference_of_yaxt = docs/reference/yaxt.md.in include/yaxt.h $(reference_shared) \
  src/fortran/legacy.f90 src/fortran/untyped.f90 src/fortran/yaxt_procedures.f90.in \
  src/fortran/yaxt.f90

# $(call write_reference,MODULES,SOURCES)
write_reference = $(MKDIR_P) docs && (cd $(srcdir) && $(AWK) -v features=mpi_f08 -v modules='$(1)' \
  -v integer8=MPI_INTEGER8 $(addprefix -f ,$(reference_scripts)) $(2)) >$@.tmp && mv $@.tmp $@
docs/fortran-reference.md: $(reference_scripts) $(reference_of_crosstide) $(fortran_api)
	$(AM_V_GEN)$(call write_reference,crosstide crosstide_netcdf,$(reference_of_crosstide))
docs/fortran-reference-yaxt.md: $(reference_scripts) $(reference_of_yaxt) $(fortran_api)
	$(AM_V_GEN)$(call write_reference,yaxt,$(reference_of_yaxt))
CLEANFILES += $(fortran_references)
EXTRA_DIST += docs/Doxyfile $(reference_scripts) docs/reference/crosstide.md.in \
  docs/reference/yaxt.md.in

.PHONY: install-manual
install-manual: install-nobase_dist_docDATA install-nobase_docDATA

# The C reference, from the public headers. Any warning is an error, such as a function without a
# comment; only a struct's members may be left to the comment on the struct.
.PHONY: docs
docs:
	$(AM_V_GEN)$(MKDIR_P) docs && cd $(srcdir) && VERSION='$(VERSION)' \
	  OUTPUT='$(abs_builddir)/docs' doxygen docs/Doxyfile
	@! grep -v '(variable) of struct .* is not documented' docs/doxygen.log
	@echo "The reference starts at $(abs_builddir)/docs/html/index.html"

clean-local:
	rm -rf docs/html docs/doxygen.log

TESTS += tests/support/doc_blocks.sh tests/support/test_manual.sh
EXTRA_DIST += tests/support/doc_blocks.sh tests/support/test_manual.sh
