check_PROGRAMS += tests/mesh/test_mesh
TESTS += tests/mesh/test_mesh
tests_mesh_test_mesh_SOURCES = tests/mesh/test_mesh.c tests/mesh/graph.c tests/mesh/graph.h
tests_mesh_test_mesh_CFLAGS = $(test_cflags)
tests_mesh_test_mesh_LDADD = $(test_libs)

check_PROGRAMS += tests/mesh/test_layers
TESTS += tests/mesh/test_layers
tests_mesh_test_layers_SOURCES = tests/mesh/test_layers.c tests/mesh/graph.c tests/mesh/graph.h
tests_mesh_test_layers_CFLAGS = $(test_cflags)
tests_mesh_test_layers_LDADD = $(test_libs)
