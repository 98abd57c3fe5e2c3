check_PROGRAMS += tests/transport/test_between_nodes
TESTS += tests/transport/test_between_nodes
tests_transport_test_between_nodes_SOURCES = tests/transport/test_between_nodes.c $(heap_sources)
tests_transport_test_between_nodes_CFLAGS = $(test_cflags)
tests_transport_test_between_nodes_LDFLAGS = $(heap_flags)
tests_transport_test_between_nodes_LDADD = $(contract_libs)
