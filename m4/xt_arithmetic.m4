# XT_STRICT_ARITHMETIC
# Finds the flags that make the C compiler round every operation as IEEE 754 says, whatever flags
# came before them. The Makefile puts ARITHMETIC_CFLAGS after the user's CFLAGS.
#
# ARITHMETIC_LDFLAGS serve the same end when linking. With -Ofast or -ffast-math, compilers add
# start-up code (crtfastmath.o) that turns on flush-to-zero in each program that loads the library.
AC_DEFUN([XT_STRICT_ARITHMETIC],
[dnl icx would warn of -fopenmp, which is the spelling that AC_OPENMP finds.
AC_CHECK_DECL([__INTEL_LLVM_COMPILER], [xt_flags="-fp-model=precise -Wno-recommended-option"],
   [AC_CHECK_DECL([__clang__], [xt_flags=-fdenormal-fp-math=ieee],
      dnl Clang would take the first of these as an order to give up vectorising.
      [xt_flags="-fno-unsafe-math-optimizations -fno-cx-limited-range -fno-cx-fortran-rules"
       xt_flags="$xt_flags -fno-single-precision-constant -fexcess-precision=standard"])])
AC_CHECK_DECL([__x86_64__], [xt_flags="$xt_flags -mfpmath=sse"])

dnl The flags are tried without the user's, since compilers warn when one overrides another.
xt_saved_cflags=$CFLAGS
CFLAGS=
AC_CHECK_DECL([__clang__],
  [AX_APPEND_COMPILE_FLAGS([-Wno-overriding-t-option -Wno-overriding-option], [ARITHMETIC_CFLAGS],
                           [-Werror])])
for xt_flag in -fno-fast-math $xt_flags -ffp-contract=off; do
  AX_APPEND_COMPILE_FLAGS([$xt_flag], [ARITHMETIC_CFLAGS], [-Werror $ARITHMETIC_CFLAGS])
done
dnl Only a later -O undoes an -Ofast that is part of the compiler's command.
AS_CASE([" $CC $CPPFLAGS "], [*" -Ofast "*], [ARITHMETIC_CFLAGS="-O3 $ARITHMETIC_CFLAGS"])
for xt_flag in $ARITHMETIC_CFLAGS; do
  AS_CASE([$xt_flag], [-O3|-fno-*math*|-fp-model=*],
          [ARITHMETIC_LDFLAGS="$ARITHMETIC_LDFLAGS -Wc,$xt_flag"])
done
AC_SUBST([ARITHMETIC_CFLAGS])
AC_SUBST([ARITHMETIC_LDFLAGS])

AC_MSG_CHECKING([whether $CC keeps the order of floating-point operations])
CFLAGS="$xt_saved_cflags $ARITHMETIC_CFLAGS"
AC_RUN_IFELSE(
  [AC_LANG_PROGRAM([[volatile double large = 0x1p60, small = 1, zero;]],
                   [[double a = large, b = small, nan = zero / zero;
                     return (a + b) - a != 0 || nan == nan;]])],
  [AC_MSG_RESULT([yes])],
  dnl Some clusters cannot run any MPI program where they compile; that is not status 1.
  [AS_IF([test $ac_status = 1],
         [AC_MSG_ERROR([exact sums would be wrong: add your compiler's flag for strict IEEE arithmetic to CFLAGS])],
         [AC_MSG_RESULT([cannot run a program])])],
  [AC_MSG_RESULT([cannot run a program])])
CFLAGS=$xt_saved_cflags])
