! An atmosphere on a cubed sphere sends a heat flux to a tripolar ocean, straight from one bordered
! array to the other. The ocean then fills its halo, and checks every value.
!
!     mpiexec -n 7 examples/cube_to_ocean/cube_to_ocean_fortran
!
! The two models have half of the ranks each, or share a single one.
program cube_to_ocean_fortran
  use, intrinsic :: iso_fortran_env, only: real64
  use mpi_f08
  use crosstide
  implicit none

  integer, parameter :: tile_size = 8, sea_nx = 64, sea_ny = 34
  real(real64), parameter :: pi = acos(-1.0_real64), unset = -999
  ! For each tile, the directions in space of its x, its y and its centre.
  real(real64), parameter :: axes(3, 3, 0:5) = reshape([ &
    0, 1, 0, 0, 0, 1, 1, 0, 0, -1, 0, 0, 0, 0, 1, 0, 1, 0, &
    -1, 0, 0, 0, -1, 0, 0, 0, 1, 0, 0, -1, 0, -1, 0, -1, 0, 0, &
    0, 0, -1, 1, 0, 0, 0, -1, 0, 0, 1, 0, 1, 0, 0, 0, 0, -1], [3, 3, 6])
  type(MPI_Comm) :: air_comm, sea_comm
  type(xt_decomp) :: air_grid, sea_grid
  type(xt_layout) :: air_layout, sea_layout
  type(xt_weights) :: weights
  type(xt_redist) :: remap
  real(real64), allocatable :: air_flux(:, :, :), sea_flux(:, :)
  logical :: has_air, has_sea
  integer :: rank, num_ranks, wrong

  call MPI_Init()
  call MPI_Comm_rank(MPI_COMM_WORLD, rank)
  call MPI_Comm_size(MPI_COMM_WORLD, num_ranks)
  call xt_initialize(MPI_COMM_WORLD)

  has_air = rank < num_ranks/2 .or. num_ranks == 1
  has_sea = rank >= num_ranks/2
  call MPI_Comm_split(MPI_COMM_WORLD, merge(0, MPI_UNDEFINED, has_air), rank, air_comm)
  call MPI_Comm_split(MPI_COMM_WORLD, merge(0, MPI_UNDEFINED, has_sea), rank, sea_comm)
  if (has_air) call start_atmosphere()
  if (has_sea) call start_ocean()
  call compute_weights()

  ! On a rank that is no part of a model, that model's layout stays null, and its array is empty.
  if (.not. has_air) allocate (air_flux(0, 0, 0))
  if (.not. has_sea) allocate (sea_flux(0, 0))
  remap = xt_remap_layouts_new(weights, air_layout, sea_layout, MPI_COMM_WORLD)
  call xt_weights_delete(weights)
  call xt_redist_s_exchange(remap, air_flux, sea_flux)

  wrong = 0
  if (has_sea) call check_ocean()
  call MPI_Allreduce(MPI_IN_PLACE, wrong, 1, MPI_INTEGER, MPI_SUM, MPI_COMM_WORLD)
  if (rank == 0) print '("the ocean has ", i0, " wrong values")', wrong

  deallocate (air_flux, sea_flux)
  call xt_redist_delete(remap)
  call xt_layout_delete(air_layout)
  call xt_layout_delete(sea_layout)
  call xt_decomp_delete(air_grid)
  call xt_decomp_delete(sea_grid)
  if (has_air) call MPI_Comm_free(air_comm)
  if (has_sea) call MPI_Comm_free(sea_comm)
  call xt_finalize()
  call MPI_Finalize()
  if (wrong > 0) error stop

contains

  subroutine start_atmosphere()
    type(xt_mosaic) :: cube
    integer :: room(3), n(3), start(3), b, i, j
    cube = xt_mosaic_cubed_sphere_new(tile_size)
    air_grid = xt_mosaic_decomp_new(cube, air_comm)
    air_layout = xt_layout_new(air_grid, MPI_REAL8, borders=[2, 2, 0])
    call xt_mosaic_delete(cube)

    call xt_layout_get_allocated(air_layout, room)
    allocate (air_flux(-1:room(1) - 2, -1:room(2) - 2, xt_decomp_get_num_blocks(air_grid)))
    air_flux = unset
    do b = 1, size(air_flux, 3)
      call xt_decomp_get_local_extents(air_grid, n, start, block=b - 1)
      do concurrent(i=1:n(1), j=1:n(2))
        air_flux(i, j, b) = heat_flux(cube_index(start(1) + i, start(2) + j, start(3)))
      end do
    end do
  end subroutine

  subroutine start_ocean()
    integer :: n(2)
    sea_grid = xt_decomp_new([sea_nx, sea_ny], "balanced,balanced", sea_comm)
    sea_layout = xt_layout_new(sea_grid, MPI_REAL8, borders=[1, 1])
    call xt_decomp_get_local_extents(sea_grid, n)
    allocate (sea_flux(0:n(1) + 1, 0:n(2) + 1), source=unset)
  end subroutine

  !> Stands in for a weights file. Any rank may give any links: here, rows are dealt out in turn.
  subroutine compute_weights()
    integer, allocatable :: sources(:), destinations(:)
    real(real64), allocatable :: values(:)
    integer :: n, i, j
    allocate (sources(4*sea_nx*sea_ny), destinations(4*sea_nx*sea_ny), values(4*sea_nx*sea_ny))
    n = 0
    do j = 1 + rank, sea_ny, num_ranks
      do i = 1, sea_nx
        if (is_land(ocean_centre(i, j))) cycle
        call find_links(ocean_centre(i, j), sources(n + 1:n + 4), values(n + 1:n + 4))
        destinations(n + 1:n + 4) = (i - 1) + sea_nx*(j - 1)
        n = n + 4
      end do
    end do
    weights = xt_weights_new(sources(:n), destinations(:n), values(:n))
  end subroutine

  !> Fills the ocean's halo, and counts the wrong values. Nothing lies south of the first row.
  subroutine check_ocean()
    type(xt_redist) :: halo
    real(real64) :: place(3), values(4), expected
    integer :: sources(4), n(2), start(2), i, j
    halo = xt_halo_new(sea_layout, periodic=[.true., .false.], fold=xt_fold_f_pivot)
    call xt_redist_s_exchange(halo, sea_flux, sea_flux)
    call xt_redist_delete(halo)

    call xt_decomp_get_local_extents(sea_grid, n, start)
    do j = merge(1, 0, start(2) == 0), n(2) + 1
      do i = 0, n(1) + 1
        place = ocean_centre(start(1) + i, start(2) + j)
        call find_links(place, sources, values)
        expected = merge(unset, sum(values*heat_flux(sources)), is_land(place))
        if (.not. abs(sea_flux(i, j) - expected) < 1e-9_real64) wrong = wrong + 1
      end do
    end do
  end subroutine

  !> The index by which weights name a cell. i and j count from 1, and the tile from 0.
  elemental integer function cube_index(i, j, tile)
    integer, intent(in) :: i, j, tile
    cube_index = (i - 1) + tile_size*((j - 1) + tile_size*tile)
  end function

  !> Stands in for the atmosphere's physics.
  elemental real(real64) function heat_flux(index)
    integer, intent(in) :: index
    heat_flux = 100*sin(real(index, real64))
  end function

  !> On the unit sphere. In a stereographic projection the rows are ellipses, whose two foci are the
  !> northern poles. Rows beyond the last lie across the fold.
  pure function ocean_centre(i, j) result(place)
    integer, intent(in) :: i, j
    real(real64), parameter :: focus = 0.3_real64, cell = 2*pi/sea_nx
    real(real64) :: place(3), along, across, flat(2)
    along = (i - 0.5_real64)*cell
    across = (sea_ny - j + 0.5_real64)*cell
    flat = focus*[cosh(across)*cos(along), sinh(across)*sin(along)]
    place = [2*flat, 1 - sum(flat**2)]/(1 + sum(flat**2))
  end function

  !> Land covers the three poles.
  pure logical function is_land(place)
    real(real64), intent(in) :: place(3)
    is_land = 0.6_real64*abs(place(1)) + 0.8_real64*place(3) > 0.96_real64 &
              .or. place(3) < -0.87_real64
  end function

  !> Bilinear interpolation from four cells of the cube, whose grid lines are equal angles apart.
  pure subroutine find_links(place, sources, values)
    real(real64), intent(in) :: place(3)
    integer, intent(out) :: sources(4)
    real(real64), intent(out) :: values(4)
    integer, parameter :: dx(4) = [0, 1, 0, 1], dy(4) = [0, 0, 1, 1]
    real(real64) :: on_tile(3), cell(2), share(2)
    integer :: tile, first(2)
    tile = maxloc(matmul(place, axes(:, 3, :)), dim=1) - 1
    on_tile = matmul(place, axes(:, :, tile))
    cell = (2*atan2(on_tile(1:2), on_tile(3))/pi + 0.5_real64)*tile_size + 0.5_real64
    first = max(1, min(tile_size - 1, floor(cell)))
    share = cell - first
    sources = cube_index(first(1) + dx, first(2) + dy, tile)
    values = merge(share(1), 1 - share(1), dx == 1)*merge(share(2), 1 - share(2), dy == 1)
  end subroutine

end program
