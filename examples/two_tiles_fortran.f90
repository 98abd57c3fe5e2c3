! A mosaic of two tiles, in which the northern edge of one meets the western edge of the other.
! two_tiles.c is the same in C.
!
!     mpiexec -n 3 examples/two_tiles_fortran
program two_tiles_fortran
  use mpi_f08
  use crosstide
  implicit none

  integer, parameter :: side = 6
  type(xt_contact) :: turn
  type(xt_mosaic) :: mosaic
  type(xt_decomp) :: decomp
  type(xt_layout) :: layout
  type(xt_redist) :: halo
  integer, allocatable :: field(:, :, :)
  integer :: room(3), n(3), start(3), b, i, j

  call MPI_Init()
  call xt_initialize(MPI_COMM_WORLD)

  turn = xt_contact(tiles=[0, 1], edges=[xt_edge_north, xt_edge_west], reversed=1)
  mosaic = xt_mosaic_new(reshape([side, side, side, side], [2, 2]), [turn])

  decomp = xt_mosaic_decomp_new(mosaic, MPI_COMM_WORLD)
  layout = xt_layout_new(decomp, MPI_INTEGER, borders=[1, 1, 0])
  halo = xt_mosaic_halo_new(mosaic, [layout])
  call xt_layout_get_allocated(layout, room)
  allocate (field(0:room(1) - 1, 0:room(2) - 1, xt_decomp_get_num_blocks(decomp)), source=0)
  do b = 1, size(field, 3)
    call xt_decomp_get_local_extents(decomp, n, start, block=b - 1)
    do concurrent(i=1:n(1), j=1:n(2))
      field(i, j, b) = cell_number(start(1) + i, start(2) + j, start(3))
    end do
  end do

  call xt_redist_s_exchange(halo, field, field)

  do b = 1, size(field, 3)
    call xt_decomp_get_local_extents(decomp, n, start, block=b - 1)
    if (start(3) == 0) then
      if (any(field(1:n(1), n(2) + 1, b) /= &
              cell_number(start(1) + [(i, i=1, n(1))], start(2) + n(2) + 1, 0))) error stop "north"
    else
      if (any(field(0, 1:n(2), b) /= &
              cell_number(start(1), start(2) + [(j, j=1, n(2))], 1))) error stop "west"
    end if
  end do

  deallocate (field)
  call xt_redist_delete(halo)
  call xt_layout_delete(layout)
  call xt_decomp_delete(decomp)
  call xt_mosaic_delete(mosaic)
  call xt_finalize()
  call MPI_Finalize()

contains

  !> Numbers the cells from 1. A ghost across the contact has the number of the cell that it faces.
  elemental integer function cell_number(i, j, tile)
    integer, intent(in) :: i, j, tile
    if (tile == 0 .and. j == side + 1) then
      cell_number = 1 + side*(side - i + side)
    else if (tile == 1 .and. i == 0) then
      cell_number = side + 1 - j + side*(side - 1)
    else
      cell_number = i + side*(j - 1 + side*tile)
    end if
  end function

end program
