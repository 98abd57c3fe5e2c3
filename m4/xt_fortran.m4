# XT_CHOOSE_FORTRAN, before AC_PROG_FC
# Chooses the Fortran wrapper of the MPI that CC belongs to.
AC_DEFUN([XT_CHOOSE_FORTRAN],
[AC_ARG_ENABLE([fortran], [AS_HELP_STRING([--disable-fortran], [build only the C library])])
AC_ARG_VAR([MPIFC], [MPI Fortran compiler wrapper])
AS_IF([test "x$enable_fortran" = xno], [FC=no],
      [test -n "$FC"], [],
      [test -n "$MPIFC"], [FC=$MPIFC],
      [AS_CASE([$CC], [*mpicc*], [FC=`echo "$CC" | sed 's/ .*//; s/\(.*\)mpicc/\1mpifort/'`])])])

# XT_CHECK_FORTRAN, after AC_PROG_FC
# Defines the conditional FORTRAN. Unless the user says, the modules are built where they can be.
AC_DEFUN([XT_CHECK_FORTRAN],
[xt_fortran=no
AS_IF([test "x$enable_fortran" != xno], [_XT_TRY_FORTRAN])
AS_IF([test $xt_fortran = no], [FC=no])
AM_CONDITIONAL([FORTRAN], [test $xt_fortran = yes])])

AC_DEFUN([_XT_TRY_FORTRAN],
[AC_LANG_PUSH([Fortran])
AC_FC_SRCEXT([f90], [], [:])
AC_MSG_CHECKING([whether $FC has Fortran 2018 and mpi_f08])
AC_LINK_IFELSE([AC_LANG_PROGRAM([], [[
      use mpi_f08
      call MPI_Init()
      contains
      subroutine take(array, text) bind(c)
        type(*) :: array(..)
        character(len=*) :: text
      end subroutine]])], [xt_fortran=yes])
AC_MSG_RESULT([$xt_fortran])
AS_IF([test "x$enable_strict$ac_cv_fc_compiler_gnu" = xyesyes],
      [STRICT_FCFLAGS="-Wall -Wextra -Wno-compare-reals -Wno-maybe-uninitialized -fimplicit-none -Werror"])
AC_SUBST([STRICT_FCFLAGS])
AC_LANG_POP([Fortran])
AS_IF([test $xt_fortran = yes], [_XT_FIND_DESCRIPTOR_HEADER],
      [test "x$enable_fortran" = xyes],
      [AC_MSG_ERROR([no MPI Fortran compiler found: install gfortran 12 or later, or set MPIFC])],
      [AC_MSG_WARN([building without Fortran: install gfortran 12 or later, or set MPIFC])])])

# Descriptors differ between Fortran compilers, so C must see that compiler's own header.
AC_DEFUN([_XT_FIND_DESCRIPTOR_HEADER],
[AC_ARG_VAR([DESCRIPTOR_HEADER], [path of the Fortran compiler's ISO_Fortran_binding.h])
AS_IF([test -z "$DESCRIPTOR_HEADER"],
      [DESCRIPTOR_HEADER=`$FC -print-file-name=include/ISO_Fortran_binding.h 2>/dev/null`
       test -f "$DESCRIPTOR_HEADER" || DESCRIPTOR_HEADER=ISO_Fortran_binding.h])
AC_DEFINE_UNQUOTED([DESCRIPTOR_HEADER], ["$DESCRIPTOR_HEADER"],
                   [Define to the Fortran compiler's ISO_Fortran_binding.h.])])
