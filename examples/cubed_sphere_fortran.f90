! Fills the halos of a tracer and of C-grid winds on a cubed sphere, and checks them against the
! cube's geometry.
!
!     mpiexec -n 4 examples/cubed_sphere_fortran
program cubed_sphere_fortran
  use, intrinsic :: iso_fortran_env, only: real64
  use mpi_f08
  use crosstide
  implicit none

  integer, parameter :: tile_size = 8
  ! For each tile, the directions in space of its x, its y and its centre.
  integer, parameter :: axes(3, 3, 0:5) = reshape([ &
    0, 1, 0, 0, 0, 1, 1, 0, 0, -1, 0, 0, 0, 0, 1, 0, 1, 0, &
    -1, 0, 0, 0, -1, 0, 0, 0, 1, 0, 0, -1, 0, -1, 0, -1, 0, 0, &
    0, 0, -1, 1, 0, 0, 0, -1, 0, 0, 1, 0, 1, 0, 0, 0, 0, -1], [3, 3, 6])
  type(xt_mosaic) :: cube
  type(xt_decomp) :: decomp
  type(xt_layout) :: layout
  type(xt_redist) :: halo
  type(xt_field) :: fields(3)
  real(real64), allocatable, target :: tracer(:, :, :), u(:, :, :), v(:, :, :)
  integer :: room(3), n(3), start(3), b, i, j

  call MPI_Init()
  call xt_initialize(MPI_COMM_WORLD)

  cube = xt_mosaic_cubed_sphere_new(tile_size)
  decomp = xt_mosaic_decomp_new(cube, MPI_COMM_WORLD)
  layout = xt_layout_new(decomp, MPI_REAL8, borders=[2, 2, 0])
  halo = xt_mosaic_halo_new(cube, [layout, layout, layout], stagger=[0, 0, 1, 0, 0, 1], &
                            is_vector=[.false., .true., .true.])

  ! Each block has room for this rank's largest, with its borders.
  call xt_layout_get_allocated(layout, room)
  allocate (tracer(-1:room(1) - 2, -1:room(2) - 2, xt_decomp_get_num_blocks(decomp)))
  allocate (u, v, mold=tracer)
  do b = 1, size(tracer, 3)
    ! The block has n(1) by n(2) cells of tile start(3), from cell (start(1) + 1, start(2) + 1).
    call xt_decomp_get_local_extents(decomp, n, start, block=b - 1)
    do concurrent(i=1:n(1), j=1:n(2))
      tracer(i, j, b) = tracer_at(start(1) + i, start(2) + j, start(3))
      u(i, j, b) = u_at(start(1) + i, start(2) + j, start(3))
      v(i, j, b) = v_at(start(1) + i, start(2) + j, start(3))
    end do
  end do

  fields = [xt_field_of(tracer), xt_field_of(u), xt_field_of(v)]
  call xt_redist_exchange_fields(halo, fields, fields)

  do b = 1, size(tracer, 3)
    call xt_decomp_get_local_extents(decomp, n, start, block=b - 1)
    call check(b, 1, n(1), -1, n(2) + 2)
    call check(b, -1, n(1) + 2, 1, n(2))
  end do

  deallocate (tracer, u, v)
  call xt_redist_delete(halo)
  call xt_layout_delete(layout)
  call xt_decomp_delete(decomp)
  call xt_mosaic_delete(cube)
  call xt_finalize()
  call MPI_Finalize()

contains

  !> A function of the place on the cube that is x and y half cells from a tile's south-west corner.
  !> Beyond the tile's edge, the way goes on down the next face.
  pure real(real64) function height(x, y, tile)
    integer, intent(in) :: x, y, tile
    integer :: flat(2), on_tile(2), place(3)
    flat = [x, y] - tile_size
    on_tile = max(-tile_size, min(tile_size, flat))
    place = matmul(axes(:, :, tile), [on_tile, tile_size - sum(abs(flat - on_tile))])
    height = dot_product(place, [1, 100, 10000]) + product(place)
  end function

  pure real(real64) function tracer_at(i, j, tile)
    integer, intent(in) :: i, j, tile
    tracer_at = height(2*i - 1, 2*j - 1, tile)
  end function

  !> The flow through a cell's eastern face, with the height as the stream function.
  pure real(real64) function u_at(i, j, tile)
    integer, intent(in) :: i, j, tile
    u_at = height(2*i, 2*j, tile) - height(2*i, 2*j - 2, tile)
  end function

  !> The same for its northern face.
  pure real(real64) function v_at(i, j, tile)
    integer, intent(in) :: i, j, tile
    v_at = height(2*i - 2, 2*j, tile) - height(2*i, 2*j, tile)
  end function

  subroutine check(b, is, ie, js, je)
    integer, intent(in) :: b, is, ie, js, je
    integer :: i, j
    do j = js, je
      do i = is, ie
        associate (x => start(1) + i, y => start(2) + j, tile => start(3))
          if (tracer(i, j, b) /= tracer_at(x, y, tile)) error stop "wrong tracer"
          if (u(i, j, b) /= u_at(x, y, tile)) error stop "wrong u"
          if (v(i, j, b) /= v_at(x, y, tile)) error stop "wrong v"
        end associate
      end do
    end do
  end subroutine

end program
