EXTRA_DIST += docs/Doxyfile $(patsubst $(srcdir)/%,%,$(wildcard $(srcdir)/docs/*.md $(srcdir)/docs/*.svg))

# The reference, from the public headers. Any warning is an error, such as a function without a
# comment; only a struct's members may be left to the comment on the struct.
.PHONY: docs
docs:
	$(AM_V_GEN)$(MKDIR_P) docs && cd $(srcdir) && VERSION='$(VERSION)' \
	  OUTPUT='$(abs_builddir)/docs' doxygen docs/Doxyfile
	@! grep -v '(variable) of struct .* is not documented' docs/doxygen.log
	@echo "The reference starts at $(abs_builddir)/docs/html/index.html"

clean-local:
	rm -rf docs/html docs/doxygen.log

TESTS += tests/support/doc_blocks.sh
EXTRA_DIST += tests/support/doc_blocks.sh
