! Applies a weights file from a cubed sphere to a structured ocean grid, between the two models' own
! bordered arrays. Both run on all ranks. It checks every value against the links of the file.
!
!     mpiexec -n 4 examples/remap_layouts map.nc TILE_SIZE NX NY
program remap_layouts
  use, intrinsic :: iso_fortran_env, only: int64, real64
  use mpi_f08
  use crosstide
  use crosstide_netcdf
  implicit none

  character(len=4096) :: path
  type(xt_mosaic) :: cube
  type(xt_decomp) :: air_grid, sea_grid
  type(xt_layout) :: air_layout, sea_layout
  type(xt_weights) :: weights
  type(xt_redist) :: remap
  real(real64), allocatable :: air_flux(:, :, :), sea_flux(:, :)
  integer :: tile_size, nx, ny

  if (command_argument_count() /= 4) error stop "usage: remap_layouts WEIGHTS_FILE TILE_SIZE NX NY"
  call get_command_argument(1, path)
  tile_size = integer_argument(2)
  nx = integer_argument(3)
  ny = integer_argument(4)
  call MPI_Init()
  call xt_initialize(MPI_COMM_WORLD)

  cube = xt_mosaic_cubed_sphere_new(tile_size)
  air_grid = xt_mosaic_decomp_new(cube, MPI_COMM_WORLD)
  air_layout = xt_layout_new(air_grid, MPI_REAL8, borders=[3, 3, 0])
  sea_grid = xt_decomp_new([nx, ny], "balanced,balanced", MPI_COMM_WORLD)
  sea_layout = xt_layout_new(sea_grid, MPI_REAL8, borders=[2, 2])

  weights = xt_weights_read(path, first_index=0, comm=MPI_COMM_WORLD)
  remap = xt_remap_layouts_new(weights, air_layout, sea_layout, MPI_COMM_WORLD)

  call allocate_fields()
  call xt_redist_s_exchange(remap, air_flux, sea_flux)
  call check_ocean()

  deallocate (air_flux, sea_flux)
  call xt_redist_delete(remap)
  call xt_weights_delete(weights)
  call xt_layout_delete(air_layout)
  call xt_layout_delete(sea_layout)
  call xt_decomp_delete(air_grid)
  call xt_decomp_delete(sea_grid)
  call xt_mosaic_delete(cube)
  call xt_finalize()
  call MPI_Finalize()

contains

  integer function integer_argument(position)
    integer, intent(in) :: position
    character(len=20) :: text
    call get_command_argument(position, text)
    read (text, *) integer_argument
  end function

  !> Stands in for the physics: each cell of the atmosphere holds its number in the file.
  subroutine allocate_fields()
    integer :: room(3), n(3), start(3), b, i, j
    call xt_layout_get_allocated(air_layout, room)
    allocate (air_flux(-2:room(1) - 3, -2:room(2) - 3, xt_decomp_get_num_blocks(air_grid)))
    do b = 1, size(air_flux, 3)
      call xt_decomp_get_local_extents(air_grid, n, start, block=b - 1)
      do concurrent(i=1:n(1), j=1:n(2))
        air_flux(i, j, b) = start(1) + i + tile_size*(start(2) + j - 1 + tile_size*start(3))
      end do
    end do
    call xt_decomp_get_local_extents(sea_grid, n)
    allocate (sea_flux(-1:n(1) + 2, -1:n(2) + 2), source=0.0_real64)
  end subroutine

  !> Each rank has read a share of the links, so their sums are added up over all ranks.
  subroutine check_ocean()
    integer(int64), allocatable :: sources(:), destinations(:)
    real(real64), allocatable :: values(:), expected(:, :)
    integer(int64) :: link, num_links
    integer :: n(2), start(2), i, j
    num_links = xt_weights_get_num_links(weights)
    allocate (sources(num_links), destinations(num_links), values(num_links))
    call xt_weights_get_links(weights, sources, destinations, values)
    allocate (expected(nx, ny), source=0.0_real64)
    do link = 1, num_links
      i = 1 + mod(int(destinations(link)), nx)
      j = 1 + int(destinations(link))/nx
      expected(i, j) = expected(i, j) + values(link)*real(sources(link) + 1, real64)
    end do
    call MPI_Allreduce(MPI_IN_PLACE, expected, nx*ny, MPI_REAL8, MPI_SUM, MPI_COMM_WORLD)

    call xt_decomp_get_local_extents(sea_grid, n, start)
    associate (own => expected(start(1) + 1:start(1) + n(1), start(2) + 1:start(2) + n(2)))
      if (any(abs(sea_flux(1:n(1), 1:n(2)) - own) > 1e-12_real64*tile_size**2)) error stop "wrong"
    end associate
  end subroutine

end program
