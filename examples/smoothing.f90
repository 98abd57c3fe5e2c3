! Smooths a field on a doubly periodic grid: a halo, a gather and an exact sum. It prints the same
! on any number of ranks.
!
!     mpiexec -n 4 examples/smoothing
program smoothing
  use, intrinsic :: iso_fortran_env, only: real64
  use mpi_f08
  use crosstide
  implicit none

  integer, parameter :: nx = 48, ny = 32
  type(xt_decomp) :: grid
  type(xt_layout) :: layout
  type(xt_redist) :: halo, gather
  real(real64), allocatable :: field(:, :), whole(:, :)
  real(real64) :: total
  integer :: rank, n(2), start(2), i, j, step

  call MPI_Init()
  call MPI_Comm_rank(MPI_COMM_WORLD, rank)
  call xt_initialize(MPI_COMM_WORLD)

  grid = xt_decomp_new([nx, ny], "block,block", MPI_COMM_WORLD)
  layout = xt_layout_new(grid, MPI_REAL8, borders=[1, 1])
  halo = xt_halo_new(layout, periodic=[.true., .true.])
  gather = xt_gather_new(layout, root=0)

  ! `start` counts from 0, so local point (i, j) is global point (start(1) + i, start(2) + j).
  call xt_decomp_get_local_extents(grid, n, start)
  allocate (field(0:n(1) + 1, 0:n(2) + 1), source=0.0_real64)
  do concurrent(i=1:n(1), j=1:n(2), start(1) + i == 1 .and. start(2) + j == 1)
    field(i, j) = 1
  end do

  do step = 1, 10
    call xt_redist_s_exchange(halo, field, field)
    field(1:n(1), 1:n(2)) = (field(:n(1) - 1, 1:n(2)) + field(2:, 1:n(2)) &
                             + field(1:n(1), :n(2) - 1) + field(1:n(1), 2:))/4
  end do

  call xt_layout_sum_exact(layout, field, total)
  allocate (whole(nx, merge(ny, 0, rank == 0)))
  call xt_redist_s_exchange(gather, field, whole)
  if (rank == 0) print '("total ", f8.6, ", far corner ", f8.6)', total, whole(nx, ny)
  ! Of the 4^10 walks of ten steps, 252 * 210 end one step back in both x and y.
  if (total /= 1) error stop "wrong sum"
  if (any(whole(nx, ny:size(whole, 2)) /= 252*210/4.0_real64**10)) error stop "wrong corner"

  deallocate (field, whole)
  call xt_redist_delete(halo)
  call xt_redist_delete(gather)
  call xt_layout_delete(layout)
  call xt_decomp_delete(grid)
  call xt_finalize()
  call MPI_Finalize()
end program
