! A periodic halo in a few lines. halo.c is the same in C.
!
!     mpiexec -n 4 examples/halo_fortran
program halo_fortran
  use, intrinsic :: iso_fortran_env, only: real64
  use mpi_f08
  use crosstide
  implicit none

  type(xt_decomp) :: grid
  type(xt_layout) :: layout
  type(xt_redist) :: halo
  real(real64), allocatable :: field(:, :, :)
  integer :: n(3), start(3), i

  call MPI_Init()
  call xt_initialize(MPI_COMM_WORLD)
  grid = xt_decomp_new([360, 180, 40], "balanced,balanced,*", MPI_COMM_WORLD)
  layout = xt_layout_new(grid, MPI_REAL8, borders=[2, 2, 0])
  halo = xt_halo_new(layout, periodic=[.true., .false., .false.])

  ! Local point (i, j) is global point (start(1) + i, start(2) + j), if both count from 1.
  call xt_decomp_get_local_extents(grid, n, start)
  allocate (field(-1:n(1) + 2, -1:n(2) + 2, n(3)), source=0.0_real64)
  do i = 1, n(1)
    field(i, 1:n(2), :) = start(1) + i
  end do

  call xt_redist_s_exchange(halo, field, field)

  do i = -1, n(1) + 2
    if (any(field(i, 1:n(2), :) /= 1 + modulo(start(1) + i - 1, 360))) error stop "wrong ghosts"
  end do

  deallocate (field)
  call xt_redist_delete(halo)
  call xt_layout_delete(layout)
  call xt_decomp_delete(grid)
  call xt_finalize()
  call MPI_Finalize()
end program
