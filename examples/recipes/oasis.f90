! What two models do with OASIS3-MCT: each describes its partition, the atmosphere puts a flux at
! each coupling step, and the ocean gets it on its own grid. Every value is checked.
!
!     mpiexec -n 4 examples/recipes/oasis
program oasis
  use, intrinsic :: iso_fortran_env, only: real64
  use mpi_f08
  use crosstide
  implicit none

  ! Each of the atmosphere's cells covers two of the ocean's, side by side.
  integer, parameter :: air_size = 48, sea_nx = 12, sea_ny = 8, num_steps = 3
  real(real64), allocatable :: flux(:)
  integer, allocatable :: src_address(:), dst_address(:)
  real(real64), allocatable :: remap_matrix(:)
  type(MPI_Comm) :: local_comm
  type(xt_idxlist) :: mine, none
  type(xt_weights) :: weights
  type(xt_redist) :: to_ocean
  integer :: rank, num_ranks, local_rank, local_size, ig_paral(5), step, j
  logical :: is_ocean

  call MPI_Init()
  call MPI_Comm_rank(MPI_COMM_WORLD, rank)
  call MPI_Comm_size(MPI_COMM_WORLD, num_ranks)
  if (num_ranks < 2) error stop "run it on 2 ranks or more"
  is_ocean = rank >= num_ranks/2

  call xt_initialize(MPI_COMM_WORLD)
  call MPI_Comm_split(MPI_COMM_WORLD, merge(1, 0, is_ocean), rank, local_comm)

  call choose_partition()
  select case (ig_paral(1))
  case (1) ! Apple: an offset and a length
    mine = xt_idxstripes_new(xt_stripe(ig_paral(2) + 1, 1, ig_paral(3)))
  case (2) ! Box: an offset, the local extents in x and y, and the global extent in x
    mine = xt_idxstripes_new([(xt_stripe(ig_paral(2) + 1 + j*ig_paral(5), 1, ig_paral(3)), &
                               j=0, ig_paral(4) - 1)])
  end select

  ! A model would read these three with xt_weights_read(path, first_index=1, comm=MPI_COMM_WORLD).
  allocate (dst_address, source=[(j, j=1 + rank, sea_nx*sea_ny, num_ranks)])
  allocate (src_address, source=(dst_address + 1)/2)
  allocate (remap_matrix(size(dst_address)), source=1.0_real64)
  weights = xt_weights_new(src_address, dst_address, remap_matrix)

  none = xt_idxempty_new()
  to_ocean = xt_remap_new(weights, merge(none, mine, is_ocean), merge(mine, none, is_ocean), &
                          MPI_REAL8, MPI_COMM_WORLD)

  allocate (flux(xt_idxlist_get_num_indices(mine)))
  do step = 1, num_steps
    flux = 0
    if (.not. is_ocean) flux = flux_at(xt_idxlist_get_indices_const(mine))

    if (is_ocean) then
      call xt_redist_get(to_ocean, flux)
    else
      call xt_redist_put(to_ocean, flux)
    end if

    if (.not. is_ocean) cycle
    if (any(flux /= flux_at((xt_idxlist_get_indices_const(mine) + 1)/2))) error stop "wrong flux"
  end do
  if (is_ocean .and. local_rank == 0) print '(a)', "all values are right"

  deallocate (flux, src_address, dst_address, remap_matrix)
  call xt_redist_delete(to_ocean)
  call xt_weights_delete(weights)
  call xt_idxlist_delete(mine)
  call xt_idxlist_delete(none)
  call MPI_Comm_free(local_comm)
  call xt_finalize()
  call MPI_Finalize()

contains

  !> The atmosphere has one run of cells on each rank, and the ocean a box of whole columns.
  subroutine choose_partition()
    integer :: total, offset, count
    call MPI_Comm_rank(local_comm, local_rank)
    call MPI_Comm_size(local_comm, local_size)
    total = merge(sea_nx, air_size, is_ocean)
    offset = total*local_rank/local_size
    count = total*(local_rank + 1)/local_size - offset
    ig_paral = [merge(2, 1, is_ocean), offset, count, sea_ny, sea_nx]
  end subroutine

  !> Stands in for the atmosphere's physics.
  elemental real(real64) function flux_at(cell)
    integer(xt_int_kind), intent(in) :: cell
    flux_at = 1000*step + int(cell)
  end function

end program
