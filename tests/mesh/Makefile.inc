check_PROGRAMS += tests/mesh/test_mesh
TESTS += tests/mesh/test_mesh
tests_mesh_test_mesh_SOURCES = tests/mesh/test_mesh.c
tests_mesh_test_mesh_CFLAGS = $(test_cflags)
tests_mesh_test_mesh_LDADD = $(test_libs)
