!> Grids of several tiles, the poles, and signs of the user's choice.
module tile_checks
  use, intrinsic :: iso_fortran_env, only: real64
  use mpi_integers
  use crosstide
  use checks
  implicit none
  private
  public :: check_tiles, check_tile_mistakes

  integer, parameter :: n = 4

contains

  subroutine check_tiles()
    call check_turned_tile()
    call check_cube_corners()
    call check_poles()
    call check_signs()
  end subroutine

  !> Tile 1 lies east of tile 0, turned to the right: its x points south, and its y east. The wind
  !! is (1, 2) everywhere, so it is (-2, 1) along that tile's axes.
  subroutine check_turned_tile()
    real(real64), target :: u(0:n + 1, 0:n + 1, 2), v(0:n + 1, 0:n + 1, 2)
    type(xt_mosaic) :: mosaic
    type(xt_decomp) :: grid
    type(xt_layout) :: layout
    type(xt_redist) :: halo
    integer :: b, start(3), m(3)
    mosaic = xt_mosaic_new(reshape([n, n, n, n], [2, 2]), &
                           [xt_contact([0, 1], [xt_edge_east, xt_edge_south], reversed=1)])
    grid = xt_mosaic_decomp_new(mosaic, MPI_COMM_WORLD)
    layout = xt_layout_array_new(grid, MPI_REAL8, [0, 1, 2, xt_dim_blocks], [n + 2, n + 2, 1, 2], &
                                 borders=[1, 1, 0])
    halo = xt_mosaic_halo_new(mosaic, [layout, layout], is_vector=[.true., .true.])
    u = 0
    v = 0
    do b = 1, xt_decomp_get_num_blocks(grid)
      call xt_decomp_get_local_extents(grid, m, start, block=b - 1)
      u(1:m(1), 1:m(2), b) = merge(1, -2, start(3) == 0)
      v(1:m(1), 1:m(2), b) = merge(2, 1, start(3) == 0)
    end do
    call xt_redist_exchange_fields(halo, [xt_field_of(u), xt_field_of(v)], &
                              [xt_field_of(u), xt_field_of(v)])
    do b = 1, xt_decomp_get_num_blocks(grid)
      call xt_decomp_get_local_extents(grid, m, start, block=b - 1)
      if (start(3) == 0) then
        call check(all(nint(u(m(1) + 1, 1:m(2), b)) == 1 .and. nint(v(m(1) + 1, 1:m(2), b)) == 2), &
                   "the wind east of tile 0")
      else
        call check(all(nint(u(1:m(1), 0, b)) == -2 .and. nint(v(1:m(1), 0, b)) == 1), &
                   "the wind south of tile 1")
      end if
    end do
    call xt_redist_delete(halo)
    call xt_layout_delete(layout)
    call xt_decomp_delete(grid)
    call xt_mosaic_delete(mosaic)
    call check(xt_is_null(mosaic), "a deleted mosaic")
  end subroutine

  !> Each rank has the whole cube, as one array, and each cell holds its tile's number.
  subroutine check_cube_corners()
    integer, target :: tiles(0:n + 1, 0:n + 1, 0:5), nothing
    integer, parameter :: corners(3) = [xt_corners_unique, xt_corners_along_x, xt_corners_along_y]
    integer, parameter :: expected(3) = [-1, 1, 2]
    type(xt_mosaic) :: cube
    type(xt_decomp) :: grid
    type(xt_layout) :: layout
    type(xt_redist) :: halo
    integer :: k
    cube = xt_mosaic_cubed_sphere_new(n)
    grid = xt_decomp_new([n, n, 6], "*,*,*", MPI_COMM_SELF)
    layout = xt_layout_new(grid, MPI_INTEGER, [1, 1, 0])
    nothing = -1
    do k = 1, 3
      tiles = spread(spread([0, 1, 2, 3, 4, 5], 1, n + 2), 1, n + 2)
      halo = xt_mosaic_halo_new(cube, [layout], depth=1, corners=corners(k), &
                                fills=[xt_field_of(nothing)])
      call xt_redist_s_exchange(halo, tiles, tiles)
      call check(all([tiles(n + 1, 1, 0), tiles(1, n + 1, 0), tiles(n + 1, n + 1, 0)] &
                     == [1, 2, expected(k)]), "the neighbours of tile 0")
      call xt_redist_delete(halo)
    end do
    call xt_layout_delete(layout)
    call xt_decomp_delete(grid)
    call xt_mosaic_delete(cube)
  end subroutine

  subroutine check_poles()
    integer :: wind(n, 0:3), k
    type(xt_decomp) :: grid
    type(xt_layout) :: layout
    type(xt_redist) :: halo
    grid = xt_decomp_new([n, 2], "*,*", MPI_COMM_SELF)
    layout = xt_layout_new(grid, MPI_INTEGER, [0, 1])
    halo = xt_halo_new(layout, fold=xt_fold_v_poles, is_vector=.true.)
    wind = reshape([(k, k=1, 4*n)], shape(wind))
    call xt_redist_s_exchange(halo, wind, wind)
    call check(all(wind(:, [0, 3]) == -cshift(wind(:, 1:2), n/2)), "the wind beyond the poles")
    call xt_redist_delete(halo)
    call xt_layout_delete(layout)
    call xt_decomp_delete(grid)
  end subroutine

  subroutine check_signs()
    integer, target :: u(2), v(2)
    type(xt_idxlist) :: lists(2)
    type(xt_xmap) :: map
    type(xt_redist) :: redist
    lists = [xt_idxvec_new(2*rank + [1, 2]), xt_idxvec_new(2*after + [1, 2])]
    map = xt_xmap_dist_dir_new(lists(1), lists(2), MPI_COMM_WORLD)
    redist = xt_redist_signed_new(map, reshape([1, 2, 2, -1], [2, 2]), MPI_INTEGER)
    u = 2*rank + [1, 2]
    v = 100*u
    call xt_redist_exchange_fields(redist, [xt_field_of(u), xt_field_of(v)], &
                              [xt_field_of(u), xt_field_of(v)])
    call check(all([u, v] == (2*after + [1, 2, 1, 2])*[1, 100, 100, -1]), "a copy and a turn")
    call xt_redist_delete(redist)
    call xt_xmap_delete(map)
    call xt_idxlist_delete(lists)
  end subroutine

  subroutine check_tile_mistakes()
    call check(xt_is_null(xt_mosaic_new(reshape([1, 2, 3, 4, 5, 6], [3, 2]))), "sizes in rows")
    call expect_error("xt_mosaic_new", "not (2, tiles)")
  end subroutine

end module
