! Carries on after a mistake: the last rank wants an index that no rank holds. error_handler.c is
! the same in C.
!
!     mpiexec -n 2 examples/error_handler_fortran
module errors
  use crosstide
  implicit none

  integer :: last_status = xt_success

contains

  subroutine note_error(status, message)
    integer, intent(in) :: status
    character(len=*), intent(in) :: message
    last_status = status
    print '(a)', message
  end subroutine

end module

program error_handler_fortran
  use mpi_f08
  use crosstide
  use errors
  implicit none

  type(xt_idxlist) :: has, wants
  type(xt_xmap) :: map
  integer :: rank, num_ranks
  logical :: is_missing

  call MPI_Init()
  call MPI_Comm_rank(MPI_COMM_WORLD, rank)
  call MPI_Comm_size(MPI_COMM_WORLD, num_ranks)
  call xt_initialize(MPI_COMM_WORLD)
  has = xt_idxvec_new([rank])
  wants = xt_idxvec_new([0, merge(4711, 0, rank == num_ranks - 1)])

  call xt_set_error_handler(note_error)
  map = xt_xmap_dist_dir_new(has, wants, MPI_COMM_WORLD)
  is_missing = xt_is_null(map) .and. last_status == xt_err_not_found
  call xt_set_error_handler() ! back to the default

  call xt_idxlist_delete(has)
  call xt_idxlist_delete(wants)
  call xt_finalize()
  call MPI_Finalize()
  if (.not. is_missing) error stop "the mistake was not reported"
end program
