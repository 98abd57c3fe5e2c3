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
# Unless the user says, each module is built where it can be. It defines these conditionals:
#   FORTRAN       module yaxt, which needs Fortran 2008
#   FORTRAN_2018  module crosstide
#   FORTRAN_F08   that module takes the handles of mpi_f08
#   GFORTRAN      it gets its arrays through src/fortran/glue/gfortran.c
# and FORTRAN_FEATURES, the words that src/fortran/template.awk tests for.
AC_DEFUN([XT_CHECK_FORTRAN],
[AC_REQUIRE([AC_PROG_AWK])
xt_fortran=no xt_fortran_2018=no xt_mpi_f08=no xt_gfortran=no
AC_LANG_PUSH([Fortran])
AS_IF([test "x$enable_fortran" != xno], [_XT_TRY_MODULE_YAXT])
AS_IF([test $xt_fortran = yes], [_XT_TRY_MODULE_CROSSTIDE], [FC=no])
AC_LANG_POP([Fortran])
AC_SUBST([FORTRAN_FEATURES])
AM_CONDITIONAL([FORTRAN], [test $xt_fortran = yes])
AM_CONDITIONAL([FORTRAN_2018], [test $xt_fortran_2018 = yes])
AM_CONDITIONAL([FORTRAN_F08], [test $xt_mpi_f08 = yes])
AM_CONDITIONAL([GFORTRAN], [test $xt_gfortran = yes])
dnl Libtool knows neither ifx nor, in most versions, flang.
AC_CONFIG_COMMANDS_PRE(
[AS_IF([test $xt_fortran = yes && test -z "$lt_prog_compiler_pic_FC"],
       [lt_prog_compiler_pic_FC=" -fPIC" lt_prog_compiler_wl_FC=-Wl,])])])

AC_DEFUN([_XT_TRY_MODULE_YAXT],
[AC_FC_SRCEXT([f90], [], [:])
_XT_FIND_FORTRAN_MPI
AS_IF([test -z "$xt_use_mpi"], [xt_reason="$FC cannot link an MPI program; set MPIFC"],
      [_XT_TRY_FORTRAN_2008])
AS_IF([test $xt_fortran = yes], [_XT_FIND_INTEGER8
       _XT_TRY_RANK_OF_C_PTR],
      [test "x$enable_fortran" = xyes], [AC_MSG_ERROR([no Fortran: $xt_reason])],
      [AC_MSG_WARN([building without Fortran: $xt_reason])])
AS_IF([test "x$enable_strict" = xyes && $FC --version 2>&1 | grep 'GNU Fortran' >/dev/null],
      [STRICT_FCFLAGS="-Wall -Wextra -Wno-compare-reals -Wno-maybe-uninitialized -fimplicit-none -Werror"])
dnl Fortran 2008 allows c_loc of a default logical, but flang warns of each.
AS_IF([$FC --version 2>&1 | grep flang >/dev/null], [STRICT_FCFLAGS=-Wno-interoperability])
AC_SUBST([STRICT_FCFLAGS])])

# Sets xt_use_mpi to the statement that gives MPI's constants, if there is one.
AC_DEFUN([_XT_LINK_FORTRAN_MPI],
[AC_MSG_CHECKING([how $FC finds MPI])
for xt_use_mpi in "use mpi" "include 'mpif.h'" ""; do
  AS_IF([test -z "$xt_use_mpi"], [break])
  AC_LINK_IFELSE([AC_LANG_PROGRAM([], [[
      $xt_use_mpi
      integer error
      call MPI_Init(error)]])], [break])
done
AC_MSG_RESULT([${xt_use_mpi:-it does not}])])

# An MPI's wrapper passes options that only its own compiler takes. So for another compiler, write
# a wrapper that has just its folders and libraries. Conda's linker needs -rpath-link to find the
# libraries that MPI's own depend on.
AC_DEFUN([_XT_FIND_FORTRAN_MPI],
[_XT_LINK_FORTRAN_MPI
xt_wrapper=${MPIFC:-`echo "$CC" | sed -n 's/ .*//; s/\(.*\)mpicc/\1mpifort/p'`}
AS_IF([test -z "$xt_use_mpi" && test -n "$FC" && test -n "$xt_wrapper"],
[xt_includes= xt_libraries=
for xt_word in `$xt_wrapper -show 2>/dev/null`; do
  AS_CASE([$xt_word], [-I*], [xt_includes="$xt_includes $xt_word"],
          [-L*], [xt_libraries="$xt_libraries $xt_word -Wl,-rpath-link,${xt_word@%:@-L}"],
          [-l* | -Wl,-rpath* | -Wl,/*], [xt_libraries="$xt_libraries $xt_word"])
done
dnl Libtool passes on the C library's -fopenmp, but that library brings its own OpenMP runtime.
xt_unwanted=-fopenmp
AS_CASE([" $FCFLAGS "], [*" -fopenmp "*], [xt_unwanted=], [AS_IF([test "x$enable_shared" = xno], [xt_unwanted=])])
cat >fortran-with-mpi <<_XTEOF
@%:@!/bin/sh
for word; do shift; test "\$word" = "$xt_unwanted" || set -- "\$[]@" "\$word"; done
case " \$[]* " in *" -c "* | *" --version "*) exec $FC "\$[]@" $xt_includes ;; esac
exec $FC "\$[]@" $xt_includes $xt_libraries
_XTEOF
chmod +x fortran-with-mpi
FC=`pwd`/fortran-with-mpi
_XT_LINK_FORTRAN_MPI])])

AC_DEFUN([_XT_TRY_FORTRAN_2008],
[AC_MSG_CHECKING([whether $FC has Fortran 2008, with C's int as its default integer])
AC_LINK_IFELSE([AC_LANG_PROGRAM([], [[
      use, intrinsic :: iso_c_binding
      integer, target :: a(2)
      integer(c_int), pointer :: same_kind(:)
      same_kind => a
      print *, storage_size(a), c_associated(c_loc(a(2)))]])], [xt_fortran=yes],
      [xt_reason="$FC lacks Fortran 2008, or its default integer is not C's int"])
AC_MSG_RESULT([$xt_fortran])])

# xt_int_mpidt is a constant, and module yaxt may use no MPI module to get it.
AC_DEFUN([_XT_FIND_INTEGER8],
[AC_ARG_VAR([FORTRAN_INTEGER8], [the value of MPI_INTEGER8 in Fortran, when cross-compiling])
AC_MSG_CHECKING([for the value of MPI_INTEGER8])
AS_IF([test -z "$FORTRAN_INTEGER8"],
[AC_RUN_IFELSE([AC_LANG_PROGRAM([], [[
      $xt_use_mpi
      open (10, file='conftest.val')
      write (10, '(i0)') MPI_INTEGER8]])], [FORTRAN_INTEGER8=`cat conftest.val`], [], [:])
rm -f conftest.val])
AC_MSG_RESULT([$FORTRAN_INTEGER8])
AS_IF([test -z "$FORTRAN_INTEGER8"],
      [AC_MSG_ERROR([programs from $FC do not run here: check LD_LIBRARY_PATH, or set FORTRAN_INTEGER8])])])

# This program is wrong, so a compiler that takes it needs the way round in api/exchange.api.
AC_DEFUN([_XT_TRY_RANK_OF_C_PTR],
[AC_MSG_CHECKING([whether $FC heeds the rank of a c_ptr])
AC_COMPILE_IFELSE([AC_LANG_PROGRAM([], [[
      use, intrinsic :: iso_c_binding
      type(c_ptr) :: vector(2)
      interface take
        subroutine take_scalar(scalar)
          import
          type(c_ptr) :: scalar
        end subroutine
      end interface
      call take(vector)]])], [FORTRAN_FEATURES=rankless_c_ptr; AC_MSG_RESULT([no])],
                          [FORTRAN_FEATURES=; AC_MSG_RESULT([yes])])])

AC_DEFUN([_XT_TRY_MODULE_CROSSTIDE],
[DESCRIPTOR_HEADER=`$FC -print-file-name=include/ISO_Fortran_binding.h 2>/dev/null`
AS_IF([$FC --version 2>&1 | grep 'GNU Fortran' >/dev/null], [_XT_TRY_GFORTRAN], [_XT_TRY_ANY_ARRAY])
AS_IF([test $xt_fortran_2018 = yes], [_XT_TRY_MPI_F08],
      [AC_MSG_WARN([building module yaxt but not module crosstide: $xt_reason])])])

# What src/fortran/any.f90.in needs: a section of any type arrives where it lies, with its type.
AC_DEFUN([_XT_TRY_ANY_ARRAY],
[AC_MSG_CHECKING([whether $FC passes any array to class(*), dimension(..)])
m4_pushdef([xt_program], [AC_LANG_PROGRAM([], [[
      use, intrinsic :: iso_c_binding
      type cell
        real :: mass, heat
      end type
      type(cell), target :: cells(3)
      type(c_ptr) :: addresses(1)
      if (kind_of(cells%heat) /= 1 .or. kind_of(addresses) /= 2 .or. kind_of(cells) /= 0) stop 1
      contains
      integer function kind_of(array)
        class(*), intent(in), target :: array(..)
        kind_of = 0
        select rank (array)
        rank (1)
          select type (array)
          type is (real)
            if (c_associated(c_loc(array(2)), c_loc(cells(2)%heat))) kind_of = 1
          class default
            if (same(array(1), c_null_ptr)) kind_of = 2
          end select
        end select
      end function
      logical function same(a, b)
        class(*), intent(in) :: a, b
        same = same_type_as(a, b)
      end function]])])
AC_RUN_IFELSE([xt_program], [xt_fortran_2018=yes], [],
              [AC_LINK_IFELSE([xt_program], [xt_fortran_2018=yes])])
m4_popdef([xt_program])
xt_reason="$FC lacks Fortran 2018's assumed rank, or copies or mistypes a section passed that way"
AC_MSG_RESULT([$xt_fortran_2018])
AC_MSG_CHECKING([whether $FC has rank (*) for class(*)])
AC_COMPILE_IFELSE([AC_LANG_SOURCE([[
      subroutine take(array)
        class(*) :: array(..)
        select rank (array)
        rank (*)
          print *, storage_size(array(1))
        end select
      end subroutine]])],
  [FORTRAN_FEATURES="$FORTRAN_FEATURES polymorphic_assumed_size"; AC_MSG_RESULT([yes])],
  [AC_MSG_RESULT([no])])
AC_MSG_NOTICE([the type of an assumed-size array will not be checked against its redist])])

# src/fortran/glue/gfortran.c explains the span. Before version 12, C descriptors lost the type.
AC_DEFUN([_XT_TRY_GFORTRAN],
[AC_MSG_CHECKING([whether gfortran has working C descriptors])
AC_LINK_IFELSE([AC_LANG_PROGRAM([], [[
      contains
      subroutine take(array, text) bind(c)
        type(*) :: array(..)
        character(len=*) :: text
      end subroutine]])], [AS_IF([test -f "$DESCRIPTOR_HEADER"], [xt_fortran_2018=yes xt_gfortran=yes])])
xt_reason="it needs gfortran 12 or later, with its ISO_Fortran_binding.h"
AC_MSG_RESULT([$xt_fortran_2018])
AS_IF([test $xt_gfortran = yes],
[FORTRAN_FEATURES="$FORTRAN_FEATURES gfortran"
AC_DEFINE_UNQUOTED([DESCRIPTOR_HEADER], ["$DESCRIPTOR_HEADER"],
                   [Define to gfortran's ISO_Fortran_binding.h.])
AC_MSG_CHECKING([whether gfortran sets the span of an array from pack])
AC_RUN_IFELSE([AC_LANG_PROGRAM([], [[
      integer, allocatable, save :: packed(:)
      integer :: all(3) = (/ 1, 2, 3 /)
      packed = pack(all, all > 1)
      call outer(packed)
      contains
      subroutine outer(array)
        integer :: array(..)
        call inner(array)
      end subroutine
      subroutine inner(array) bind(c)
        integer :: array(..)
        select rank (array)
        rank (1)
          if (array(1) == array(2)) stop 1
        end select
      end subroutine]])], [xt_span=1], [xt_span=0], [xt_span=0])
AS_IF([test $xt_span = 1], [AC_MSG_RESULT([yes])], [AC_MSG_RESULT([no])])
AC_DEFINE_UNQUOTED([GFORTRAN_SETS_SPAN], [$xt_span],
                   [Define to 1 if an assumed-rank argument always has its span.])])])

AC_DEFUN([_XT_TRY_MPI_F08],
[AC_MSG_CHECKING([whether $FC can use mpi_f08])
AC_LINK_IFELSE([AC_LANG_PROGRAM([], [[
      use mpi_f08
      call MPI_Init()]])], [xt_mpi_f08=yes FORTRAN_FEATURES="$FORTRAN_FEATURES mpi_f08"])
AC_MSG_RESULT([$xt_mpi_f08])
AS_IF([test $xt_mpi_f08 = no],
      [AC_MSG_WARN([module crosstide will take only integer handles: $FC cannot read mpi_f08])])])
