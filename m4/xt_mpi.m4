# XT_PREFER_MPICH(VARIABLE, PROGRAM)
# Debian's plain mpicc and mpiexec may belong to any MPI; the names ending in .mpich stay put.
# Takes such a name only when the user chose no compiler and PROGRAM is the system's own.
AC_DEFUN([XT_PREFER_MPICH],
[AS_IF([test -z "$$1" && test -z "$xt_chosen_compiler" && test -x /usr/bin/$2.mpich],
       [AS_CASE([`command -v $2`], [""|/usr/bin/*|/bin/*], [$1=$2.mpich])])])
