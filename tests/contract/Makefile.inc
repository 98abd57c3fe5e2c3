check_LTLIBRARIES += tests/contract/libring.la
tests_contract_libring_la_SOURCES = tests/contract/ring.c tests/contract/ring.h
tests_contract_libring_la_CFLAGS = $(test_cflags)
contract_libs = tests/contract/libring.la $(test_libs)

check_PROGRAMS += tests/contract/test_contract
TESTS += tests/contract/test_contract
tests_contract_test_contract_SOURCES = tests/contract/test_contract.c tests/contract/topics.h \
  tests/contract/arrays.c tests/contract/call_mistakes.c tests/contract/constructor_mistakes.c \
  tests/contract/datatypes.c tests/contract/lifetimes.c tests/contract/waiting.c
tests_contract_test_contract_CFLAGS = $(test_cflags)
tests_contract_test_contract_LDADD = $(contract_libs)
