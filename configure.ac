AC_PREREQ([2.69])
AC_INIT([Crosstide], [1.1.0], [], [crosstide])
AC_CONFIG_SRCDIR([include/crosstide.h])
AC_CONFIG_AUX_DIR([build-aux])
AC_CONFIG_MACRO_DIR([m4])
AC_CONFIG_HEADERS([config.h])
AM_INIT_AUTOMAKE([1.15 foreign subdir-objects tar-ustar -Wall -Wno-portability])
AM_SILENT_RULES([yes])
m4_pattern_forbid([^AX_])

xt_chosen_compiler=$MPICC$CC
XT_PREFER_MPICH([MPICC], [mpicc])
XT_PREFER_MPICH([MPIEXEC], [mpiexec])
AC_ARG_VAR([MPICC], [MPI C compiler wrapper])
AC_ARG_VAR([MPIEXEC], [program that starts MPI jobs, for the tests and benchmarks])
AS_IF([test -n "$MPICC" && test -z "$CC"], [CC=$MPICC])
AC_PROG_CC([mpicc cc])
AC_USE_SYSTEM_EXTENSIONS
AX_PROG_CC_MPI([], [], [AC_MSG_ERROR([no MPI found: install MPICH, or set MPICC])])
AC_CHECK_PROGS([MPIEXEC], [mpiexec mpirun], [false])
XT_CHOOSE_FORTRAN
AC_PROG_FC([mpifort mpif90 ftn])
XT_CHECK_FORTRAN
AM_PROG_AR
LT_INIT([pic-only])
AC_PROG_LN_S
AC_OPENMP

AC_SEARCH_LIBS([pthread_mutex_lock], [pthread])
AC_SEARCH_LIBS([dlopen], [dl])
AC_SEARCH_LIBS([pow], [m])
AC_CHECK_FUNCS([memfd_create process_vm_readv])

AX_APPEND_COMPILE_FLAGS([-std=c11 -fno-semantic-interposition], [XT_CFLAGS], [-Werror])
AC_SUBST([XT_CFLAGS])
XT_STRICT_ARITHMETIC
AX_CHECK_COMPILE_FLAG([-mavx2], [xt_avx2=yes], [xt_avx2=no], [-Werror])
AS_IF([test $xt_avx2 = yes],
      [AC_DEFINE([HAVE_AVX2_KERNELS], [1], [Define to build a second set of kernels for AVX2.])])
AM_CONDITIONAL([AVX2], [test $xt_avx2 = yes])

AC_ARG_ENABLE([strict], [AS_HELP_STRING([--enable-strict], [make compiler warnings errors])])
AS_IF([test "x$enable_strict" = xyes],
      [AX_APPEND_COMPILE_FLAGS([-Wall -Wextra -Wpedantic -Wconversion -Wshadow -Wvla -Wformat=2 dnl
                                -Wstrict-prototypes -Wmissing-prototypes -Wwrite-strings -Werror],
                               [STRICT_CFLAGS])])
AC_SUBST([STRICT_CFLAGS])

PKG_PROG_PKG_CONFIG
PKG_INSTALLDIR
PKG_CHECK_MODULES([CHECK], [check], [xt_check=yes],
                  [xt_check=no; AC_MSG_WARN([Check was not found: "make check" needs it])])
AM_CONDITIONAL([HAVE_CHECK], [test $xt_check = yes])
AC_CHECK_HEADER([mpfr.h],
                [AC_CHECK_LIB([mpfr], [mpfr_add_d],
                              [AC_SUBST([MPFR_LIBS], [-lmpfr])
                               AC_DEFINE([HAVE_MPFR], [1], [Define to test sums against MPFR.])])])

XT_CHECK_NETCDF
XT_CHECK_FFTW
XT_CHECK_PEERS

AC_CONFIG_FILES([Makefile])
AC_OUTPUT
