! timing.h, for the benchmarks in Fortran.
module bench_timing
  use, intrinsic :: iso_c_binding
  implicit none

  type, bind(c) :: contender
    type(c_ptr) :: name = c_null_ptr
    type(c_funptr) :: run, prepare = c_null_funptr
    type(c_ptr) :: data = c_null_ptr
    real(c_double) :: seconds = 0
  end type

  interface
    subroutine time_contenders(contenders, count, batch, budget) bind(c)
      import
      type(contender), intent(inout) :: contenders(*)
      integer(c_int), value :: count, batch
      real(c_double), value :: budget
    end subroutine

    real(c_double) function hop_seconds() bind(c)
      import
    end function
  end interface

end module
