dnl The netCDF C library, for reading weights and decompositions. It is used where it is found, and
dnl libcrosstide itself never links it. Sets HAVE_NETCDF, NETCDF_CFLAGS and NETCDF_LIBS.
AC_DEFUN([XT_CHECK_NETCDF], [
  AC_ARG_WITH([netcdf], [AS_HELP_STRING([--with-netcdf@<:@=PREFIX@:>@],
                                        [read netCDF files @<:@default: if netCDF is found@:>@])],
              [], [with_netcdf=check])
  AC_ARG_VAR([NETCDF_CFLAGS], [compiler flags for the netCDF C library])
  AC_ARG_VAR([NETCDF_LIBS], [linker flags for the netCDF C library])
  xt_netcdf=no
  AS_IF([test "x$with_netcdf" != xno], [
    AS_IF([test -n "$NETCDF_LIBS"], [],
          [test "x$with_netcdf" != xyes && test "x$with_netcdf" != xcheck],
          [xt_netcdf_libdir=$with_netcdf/lib
           test ! -f "$with_netcdf/lib64/libnetcdf.so" || xt_netcdf_libdir=$with_netcdf/lib64
           NETCDF_CFLAGS="-I$with_netcdf/include"
           NETCDF_LIBS="-L$xt_netcdf_libdir -Wl,-rpath,$xt_netcdf_libdir -lnetcdf"],
          [test -n "$PKG_CONFIG" && $PKG_CONFIG --exists netcdf],
          [NETCDF_CFLAGS=`$PKG_CONFIG --cflags netcdf`
           NETCDF_LIBS=`$PKG_CONFIG --libs netcdf`],
          [nc-config --version >/dev/null 2>&1],
          [NETCDF_CFLAGS=`nc-config --cflags`
           NETCDF_LIBS=`nc-config --libs`],
          [NETCDF_LIBS=-lnetcdf])
    xt_saved_cppflags=$CPPFLAGS xt_saved_libs=$LIBS
    CPPFLAGS="$CPPFLAGS $NETCDF_CFLAGS" LIBS="$NETCDF_LIBS $LIBS"
    AC_MSG_CHECKING([for netCDF])
    AC_LINK_IFELSE([AC_LANG_PROGRAM([[#include <netcdf.h>]], [[return !nc_inq_libvers();]])],
                   [xt_netcdf=yes])
    AC_MSG_RESULT([$xt_netcdf])
    CPPFLAGS=$xt_saved_cppflags LIBS=$xt_saved_libs])
  AS_CASE([$xt_netcdf,$with_netcdf],
          [yes,*], [AC_DEFINE([HAVE_NETCDF], [1], [Define to read netCDF files.])],
          [no,no | no,check], [NETCDF_CFLAGS= NETCDF_LIBS=],
          [AC_MSG_ERROR([netCDF was not found: give --with-netcdf=PREFIX, or set NETCDF_LIBS])])
  AM_CONDITIONAL([HAVE_NETCDF], [test $xt_netcdf = yes])])
