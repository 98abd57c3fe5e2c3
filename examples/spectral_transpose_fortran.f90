! Takes a field from x pencils to y pencils, as a spectral model does between two transforms. In
! each pencil the whole dimension is the fastest in memory.
!
!     mpiexec -n 4 examples/spectral_transpose_fortran
program spectral_transpose_fortran
  use, intrinsic :: iso_fortran_env, only: real64
  use mpi_f08
  use crosstide
  implicit none

  integer, parameter :: sizes(3) = [96, 50, 31]
  type(xt_decomp) :: x_pencils, y_pencils
  type(xt_layout) :: xyz, yxz
  type(xt_redist) :: x_to_y
  real(real64), allocatable :: by_x(:, :, :), by_y(:, :, :)
  integer :: n(3), start(3), i, j, k

  call MPI_Init()
  call xt_initialize(MPI_COMM_WORLD)

  x_pencils = xt_decomp_new(sizes, "*,block,block", MPI_COMM_WORLD)
  y_pencils = xt_decomp_new(sizes, "block,*,block", MPI_COMM_WORLD)
  xyz = xt_layout_new(x_pencils, MPI_REAL8)
  yxz = xt_layout_new(y_pencils, MPI_REAL8, order=[1, 0, 2])
  x_to_y = xt_transpose_new(xyz, yxz)

  call xt_decomp_get_local_extents(x_pencils, n, start)
  allocate (by_x(n(1), n(2), n(3)))
  do concurrent(i=1:n(1), j=1:n(2), k=1:n(3))
    by_x(i, j, k) = point_number(start + [i, j, k])
  end do

  call xt_decomp_get_local_extents(y_pencils, n, start)
  allocate (by_y(n(2), n(1), n(3)))
  call xt_redist_s_exchange(x_to_y, by_x, by_y)

  do k = 1, n(3)
    do i = 1, n(1)
      do j = 1, n(2)
        if (by_y(j, i, k) /= point_number(start + [i, j, k])) error stop "wrong transpose"
      end do
    end do
  end do

  deallocate (by_x, by_y)
  call xt_redist_delete(x_to_y)
  call xt_layout_delete(xyz)
  call xt_layout_delete(yxz)
  call xt_decomp_delete(x_pencils)
  call xt_decomp_delete(y_pencils)
  call xt_finalize()
  call MPI_Finalize()

contains

  pure real(real64) function point_number(point)
    integer, intent(in) :: point(3)
    point_number = point(1) + sizes(1)*(point(2) + sizes(2)*point(3))
  end function

end program
