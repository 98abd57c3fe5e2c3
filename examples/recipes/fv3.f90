! A halo for arrays like FV3's: one subdomain of one tile on each rank, and D-grid winds that hold
! both edges of that subdomain. It checks the values against the way the tiles join.
!
!     mpiexec -n 6 examples/recipes/fv3
program fv3
  use, intrinsic :: iso_fortran_env, only: real64
  use mpi_f08
  use crosstide
  implicit none

  integer, parameter :: npx = 9, npz = 2, ng = 3
  real(real64), allocatable, target :: pt(:, :, :), u(:, :, :), v(:, :, :)
  type(xt_mosaic) :: cube
  type(xt_decomp) :: grid
  type(xt_layout) :: layouts(3)
  type(xt_redist) :: halo
  type(xt_field) :: fields(3)
  integer :: rank, num_ranks, tile, is, ie, js, je, dims(4), borders(3), i, j, k

  call MPI_Init()
  call MPI_Comm_rank(MPI_COMM_WORLD, rank)
  call MPI_Comm_size(MPI_COMM_WORLD, num_ranks)
  if (mod(num_ranks, 6) /= 0) error stop "run it on a multiple of 6 ranks"
  call xt_initialize(MPI_COMM_WORLD)

  ! Each tile is cut into strips.
  tile = 1 + mod(rank, 6)
  is = 1
  ie = npx - 1
  js = 1 + (npx - 1)*(rank/6)/(num_ranks/6)
  je = (npx - 1)*(rank/6 + 1)/(num_ranks/6)

  allocate (pt(is - ng:ie + ng, js - ng:je + ng, npz))
  allocate (u(is - ng:ie + ng, js - ng:je + ng + 1, npz))
  allocate (v(is - ng:ie + ng + 1, js - ng:je + ng, npz))

  cube = xt_mosaic_cubed_sphere_new(npx - 1)
  grid = xt_decomp_boxes_new([npx - 1, npx - 1, 6], starts=[is - 1, js - 1, tile - 1], &
                             extents=[ie - is + 1, je - js + 1, 1], comm=MPI_COMM_WORLD)
  dims = [0, 1, xt_dim_extra, 2]
  borders = [ng, ng, 0]
  layouts(1) = xt_layout_array_new(grid, MPI_REAL8, dims, [shape(pt), 1], borders)
  layouts(2) = xt_layout_array_new(grid, MPI_REAL8, dims, [shape(u), 1], borders, &
                                   symmetric=[0, 1, 0])
  layouts(3) = xt_layout_array_new(grid, MPI_REAL8, dims, [shape(v), 1], borders, &
                                   symmetric=[1, 0, 0])
  halo = xt_mosaic_halo_new(cube, layouts, stagger=[0, 0, 0, 1, 1, 0], &
                            is_vector=[.false., .true., .true.])

  ! The southern and western edges stay 0 here, since the neighbours own them.
  pt = 0
  u = 0
  v = 0
  do concurrent(i=is:ie, j=js:je, k=1:npz)
    pt(i, j, k) = k*value_at(tile, 2*i - 1, 2*j - 1)
    u(i, j + 1, k) = k*value_at(tile, 2*i - 1, 2*j)
    v(i + 1, j, k) = k*value_at(tile, 2*i, 2*j - 1)
  end do

  fields = [xt_field_of(pt), xt_field_of(u), xt_field_of(v)]
  call xt_redist_exchange_fields(halo, fields, fields)

  call check(pt, 1, 1)
  call check(u, 1, 2)
  call check(v, 2, 1)
  if (rank == 0) print '(a)', "all values are right"

  deallocate (pt, u, v)
  call xt_redist_delete(halo)
  call xt_layout_delete(layouts)
  call xt_decomp_delete(grid)
  call xt_mosaic_delete(cube)
  call xt_finalize()
  call MPI_Finalize()

contains

  !> A number for the point that is x and y half cells from a tile's south-west corner. Beyond the
  !> tile, it is the neighbour's number. Where that tile is turned, one of the winds changes sign.
  pure recursive integer function value_at(t, x, y) result(number)
    integer, intent(in) :: t, x, y
    integer, parameter :: n = 2*(npx - 1)
    integer :: u_sign, v_sign
    logical :: is_odd
    is_odd = mod(t, 2) /= 0
    u_sign = merge(-1, 1, mod(y, 2) == 0)
    v_sign = merge(-1, 1, mod(x, 2) == 0)
    if (x > n .and. is_odd) then
      number = value_at(t + 1, x - n, y)
    else if (x > n) then
      number = v_sign*value_at(t + 2, n - y, x - n)
    else if (y > n .and. is_odd) then
      number = u_sign*value_at(t + 2, y - n, n - x)
    else if (y > n) then
      number = value_at(t + 1, x, y - n)
    else if (x <= 0 .and. is_odd) then
      number = v_sign*value_at(t - 2, n - y, x + n)
    else if (x <= 0) then
      number = value_at(t - 1, x + n, y)
    else if (y <= 0 .and. is_odd) then
      number = value_at(t - 1, x, y + n)
    else if (y <= 0) then
      number = u_sign*value_at(t - 2, y + n, n - x)
    else
      number = x + 100*y + 10000*modulo(t, 6)
    end if
  end function

  !> Point (i, j) lies at (2i - dx, 2j - dy). No cell lies diagonally beyond a tile's corner.
  subroutine check(field, dx, dy)
    real(real64), intent(in) :: field(is - ng:, js - ng:, :)
    integer, intent(in) :: dx, dy
    integer :: i, j, place(2)
    do j = lbound(field, 2), ubound(field, 2)
      do i = lbound(field, 1), ubound(field, 1)
        place = [2*i - dx, 2*j - dy]
        if (all(place <= 0 .or. place >= 2*(npx - 1))) cycle
        if (any(field(i, j, :) /= [(k, k=1, npz)]*value_at(tile, place(1), place(2)))) &
          error stop "wrong halo"
      end do
    end do
  end subroutine

end program
