!> MPI with integer handles, for every compiler: few can read the module files of another's MPI.
module mpi_integers
  implicit none
  include "mpif.h"
  integer :: mpi_error_code
end module

!> Assertions, and the catching of errors, for the Fortran tests.
module checks
  use, intrinsic :: iso_fortran_env, only: error_unit
  use mpi_integers
  use crosstide_common, only: xt_set_error_handler
  implicit none
  private
  public :: rank, num_ranks, before, after, start_checks, check, catch_errors, expect_error, &
    expect_no_error, scratch_unit, text_of

  integer, protected :: rank, num_ranks
  integer, protected :: before, after !< The neighbours round the ring of ranks.
  integer :: num_caught = 0
  character(len=600) :: caught

contains

  subroutine start_checks()
    call MPI_Comm_rank(MPI_COMM_WORLD, rank, mpi_error_code)
    call MPI_Comm_size(MPI_COMM_WORLD, num_ranks, mpi_error_code)
    before = modulo(rank - 1, num_ranks)
    after = modulo(rank + 1, num_ranks)
  end subroutine

  subroutine check(holds, what)
    logical, intent(in) :: holds
    character(len=*), intent(in) :: what
    if (holds) return
    write (error_unit, '("rank ", i0, " failed: ", a)') rank, what
    flush (error_unit)
    call MPI_Abort(MPI_COMM_WORLD, 1, mpi_error_code)
  end subroutine

  !> From here on, every error must be expected.
  subroutine catch_errors()
    call xt_set_error_handler(remember)
  end subroutine

  subroutine remember(status, message)
    integer, intent(in) :: status
    character(len=*), intent(in) :: message
    call check(status /= 0, "an error has a status")
    num_caught = num_caught + 1
    caught = message
  end subroutine

  !> Exactly one error was caught, in the named procedure, and it holds `text`.
  subroutine expect_error(name, text)
    character(len=*), intent(in) :: name, text
    call check(num_caught == 1, "one error from "//name//" about "//text)
    call check(index(caught, name//": rank ") == 1 .and. index(caught, text) > 0, &
               "expected "//name//" and "//text//" in: "//trim(caught))
    num_caught = 0
  end subroutine

  subroutine expect_no_error()
    call check(num_caught == 0, "unexpected: "//trim(caught))
  end subroutine

  integer function scratch_unit()
    open (newunit=scratch_unit, status="scratch")
  end function

  !> The lines of a scratch unit, each ended by "|". It closes the unit.
  function text_of(unit) result(text)
    integer, intent(in) :: unit
    character(len=:), allocatable :: text
    character(len=300) :: line
    integer :: status
    text = ""
    rewind (unit)
    do
      read (unit, "(a)", iostat=status) line
      if (status /= 0) exit
      text = text//trim(line)//"|"
    end do
    close (unit)
  end function

end module
