dnl FFTW's MPI transpose, as a peer for a benchmark. It must be asked for, since one that was built
dnl for another MPI links well and then crashes.
AC_DEFUN([XT_CHECK_FFTW], [
  AC_ARG_WITH([fftw], [AS_HELP_STRING([--with-fftw@<:@=PREFIX@:>@],
                                      [benchmark against an FFTW that was built for this MPI])],
              [], [with_fftw=no])
  AS_IF([test "x$with_fftw" != xno], [
    FFTW_LIBS="-lfftw3_mpi -lfftw3"
    AS_IF([test "x$with_fftw" != xyes],
          [FFTW_CFLAGS="-I$with_fftw/include"
           FFTW_LIBS="-L$with_fftw/lib -Wl,-rpath,$with_fftw/lib $FFTW_LIBS"])
    xt_saved_cppflags=$CPPFLAGS xt_saved_libs=$LIBS
    CPPFLAGS="$CPPFLAGS $FFTW_CFLAGS" LIBS="$FFTW_LIBS $LIBS"
    AC_LINK_IFELSE([AC_LANG_PROGRAM([[#include <fftw3-mpi.h>]], [[fftw_mpi_init();]])],
                   [AC_DEFINE([HAVE_FFTW], [1], [Define to benchmark against FFTW.])],
                   [AC_MSG_ERROR([FFTW's MPI library was not found])])
    CPPFLAGS=$xt_saved_cppflags LIBS=$xt_saved_libs])
  AC_SUBST([FFTW_CFLAGS])
  AC_SUBST([FFTW_LIBS])])
