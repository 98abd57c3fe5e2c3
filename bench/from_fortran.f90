! An exchange from Fortran against the same one from C, and a strided section exchanged where it
! lies against copying it in and out. Each rank swaps every other point with its partner.
module from_fortran_jobs
  use, intrinsic :: iso_c_binding
  use mpi_f08
  use crosstide
  use bench_timing
  implicit none

  type, bind(c) :: job ! as in from_fortran_c.c
    type(xt_redist) :: redist
    type(c_ptr) :: src, dst
  end type

  interface
    subroutine exchange_from_c(data) bind(c)
      import
      type(c_ptr), value :: data
    end subroutine
  end interface

  type(job), target :: current
  real(c_double), allocatable, target :: src(:, :), dst(:, :), src3(:, :, :), dst3(:, :, :)
  real(c_double), allocatable :: expected(:, :)
  integer :: levels

contains

  subroutine whole_arrays() bind(c)
    call xt_redist_s_exchange(current%redist, src, dst)
  end subroutine

  subroutine section_in_place() bind(c)
    call xt_redist_s_exchange(current%redist, src3(2, :, 1:levels), dst3(2, :, 1:levels))
  end subroutine

  subroutine section_copied() bind(c)
    src(:, :) = src3(2, :, 1:levels)
    call xt_redist_s_exchange(current%redist, src, dst)
    dst3(2, :, 1:levels) = dst
  end subroutine

  !> All of the destination is filled, so that a copy need not read it first.
  subroutine set_up(points, rank)
    integer, intent(in) :: points, rank
    type(xt_idxlist) :: lists(2)
    type(xt_xmap) :: xmap
    integer :: i, n
    n = points*levels
    src = reshape([(rank*n + i, i=0, n - 1)], [points, levels])
    expected = reshape([(ieor(rank, mod(i, 2))*n + i, i=0, n - 1)], [points, levels])
    dst = 0*src
    src3 = spread(src, 1, 3)
    dst3 = 0*src3
    lists = [xt_idxvec_new(nint(src)), xt_idxvec_new(nint(expected))]
    xmap = xt_xmap_dist_dir_new(lists(1), lists(2), MPI_COMM_WORLD)
    current = job(xt_redist_p2p_new(xmap, MPI_REAL8), c_loc(src), c_loc(dst))
    call xt_xmap_delete(xmap)
    call xt_idxlist_delete(lists)
  end subroutine

end module

program from_fortran
  use from_fortran_jobs
  implicit none
  integer, parameter :: sizes(2, 4) = reshape([2, 1, 32, 4, 512, 20, 4096, 90], [2, 4])
  type(contender) :: runs(4)
  integer :: rank, num_ranks, k

  call MPI_Init()
  call MPI_Comm_rank(MPI_COMM_WORLD, rank)
  call MPI_Comm_size(MPI_COMM_WORLD, num_ranks)
  if (mod(num_ranks, 2) /= 0) error stop "needs an even number of ranks"
  call xt_initialize(MPI_COMM_WORLD)
  if (rank == 0) print '(a8, 6a14)', "doubles", "C, ns", "Fortran, ns", "difference", &
    "section, ns", "copied, ns", "ratio"
  do k = 1, size(sizes, 2)
    levels = sizes(2, k)
    call set_up(sizes(1, k), rank)
    call section_in_place()
    call whole_arrays()
    if (any(dst /= expected) .or. any(dst3(2, :, :) /= expected)) error stop "wrong values"
    runs = [contender(run=c_funloc(exchange_from_c), data=c_loc(current)), &
            contender(run=c_funloc(whole_arrays)), contender(run=c_funloc(section_in_place)), &
            contender(run=c_funloc(section_copied))]
    call time_contenders(runs, size(runs), max(1, 20000/(size(src) + 100)), 0.25d0)
    if (rank == 0) print '(i8, 5f14.0, f14.2)', size(src), 1d9*runs(1:2)%seconds, &
      1d9*(runs(2)%seconds - runs(1)%seconds), 1d9*runs(3:4)%seconds, &
      runs(4)%seconds/runs(3)%seconds
    call xt_redist_delete(current%redist)
  end do
  call xt_finalize()
  call MPI_Finalize()
end program
