dnl YAXT and PETSc as peers for the exchange benchmark, where pkg-config finds them and they fit.
AC_DEFUN([XT_CHECK_PEERS], [
  xt_saved_cppflags=$CPPFLAGS xt_saved_libs=$LIBS

  dnl Crosstide's own stand-in has xt_version, and is no peer.
  PKG_CHECK_MODULES([YAXT], [yaxt_c], [
    CPPFLAGS="$xt_saved_cppflags $YAXT_CFLAGS"
    AC_COMPILE_IFELSE([AC_LANG_PROGRAM([[#include <yaxt.h>
                                         int xt_version, fits[sizeof(Xt_int) >= sizeof(int) ? 1 : -1];]])],
      [AC_DEFINE_UNQUOTED([YAXT_LIBRARY], ["`$PKG_CONFIG --variable=libdir yaxt_c`/libyaxt_c.so"],
                          [A YAXT to benchmark against.])])
    AC_COMPILE_IFELSE([AC_LANG_PROGRAM([[#include <yaxt.h>
                                         int narrow[sizeof(Xt_int) == sizeof(int) ? 1 : -1];]])],
      [AC_DEFINE([YAXT_HAS_INT_INDICES], [1], [Define if that YAXT's Xt_int is int.])])], [:])

  dnl PETSc's header refuses an MPI other than the one that it was built for.
  PKG_CHECK_MODULES([PETSC], [PETSc], [
    CPPFLAGS="$xt_saved_cppflags $PETSC_CFLAGS" LIBS="$PETSC_LIBS $xt_saved_libs"
    AC_LINK_IFELSE([AC_LANG_PROGRAM([[#include <petscsf.h>]], [[PetscFinalize();]])],
                   [AC_DEFINE([HAVE_PETSC], [1], [Define to benchmark against PETSc.])],
                   [PETSC_CFLAGS= PETSC_LIBS=])], [:])

  CPPFLAGS=$xt_saved_cppflags LIBS=$xt_saved_libs])
