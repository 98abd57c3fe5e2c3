! The twin of coupled.c: an atmosphere and an ocean on separate ranks exchange fields on one grid.
! Here one redist serves each direction for any number of fields.
!
!     mpiexec -n 4 examples/coupled_fortran
program coupled_fortran
  use, intrinsic :: iso_fortran_env, only: int64, real64
  use mpi_f08
  use crosstide
  implicit none

  integer, parameter :: nx = 360, ny = 180, tile = 20, num_tiles = (nx/tile)*(ny/tile)
  integer, parameter :: steps = 50, num_fluxes = 4, num_states = 3
  real(real64), parameter :: untouched = -1
  integer :: rank, num_ranks, num_atmosphere, step, wrong
  logical :: is_atmosphere
  integer, allocatable :: indices(:)
  real(real64) :: seconds_down, seconds_up
  type(xt_idxlist) :: points, none
  type(xt_xmap) :: xmap
  type(xt_redist) :: down, up

  call MPI_Init()
  call MPI_Comm_rank(MPI_COMM_WORLD, rank)
  call MPI_Comm_size(MPI_COMM_WORLD, num_ranks)
  if (num_ranks < 2) error stop "The two components need a rank each: use mpiexec -n 2"
  call xt_initialize(MPI_COMM_WORLD)
  num_atmosphere = num_ranks/2
  is_atmosphere = rank < num_atmosphere
  indices = own_points()

  ! The atmosphere has what the ocean wants. The way back needs no second look-up.
  points = xt_idxvec_new(indices)
  none = xt_idxempty_new()
  xmap = xt_xmap_dist_dir_new(merge(points, none, is_atmosphere), &
                              merge(none, points, is_atmosphere), MPI_COMM_WORLD)
  down = xt_redist_p2p_new(xmap, MPI_REAL8)
  up = xt_redist_reverse(down)
  call xt_xmap_delete(xmap)
  call xt_idxlist_delete(points)
  call xt_idxlist_delete(none)

  wrong = 0
  seconds_down = 0
  seconds_up = 0
  do step = 1, steps
    call couple(down, num_fluxes, is_atmosphere, seconds_down)
    call couple(up, num_states, .not. is_atmosphere, seconds_up)
  end do

  if (rank == 0) print '(i0, " x ", i0, " points, ", i0, " steps; ranks: ", i0, a, i0, " ocean")', &
    nx, ny, steps, num_atmosphere, " atmosphere, ", num_ranks - num_atmosphere
  call report("atmosphere -> ocean", down, num_fluxes, seconds_down)
  call report("ocean -> atmosphere", up, num_states, seconds_up)
  call MPI_Allreduce(MPI_IN_PLACE, wrong, 1, MPI_INTEGER, MPI_SUM, MPI_COMM_WORLD)
  if (rank == 0) print '(i0, " wrong values")', wrong

  deallocate (indices)
  call xt_redist_delete(down)
  call xt_redist_delete(up)
  call xt_finalize()
  call MPI_Finalize()
  if (wrong > 0) error stop

contains

  !> A polar cap and three slanting continents are land.
  elemental logical function is_sea(index)
    integer, intent(in) :: index
    is_sea = index/nx >= 15 .and. mod(mod(index, nx) + index/nx/3, 120) >= 35
  end function

  !> The atmosphere holds bands of latitude. The ocean holds sea points, in tiles dealt in turn.
  function own_points() result(own)
    integer, allocatable :: own(:)
    integer :: i, t
    if (is_atmosphere) then
      own = [(i, i=nx*(ny*rank/num_atmosphere), nx*(ny*(rank + 1)/num_atmosphere) - 1)]
    else
      own = [(tile_points(t), t=rank - num_atmosphere, num_tiles - 1, num_ranks - num_atmosphere)]
      own = pack(own, is_sea(own))
    end if
  end function

  pure function tile_points(t) result(own)
    integer, intent(in) :: t
    integer :: own(tile*tile), i, j
    own = [((i + nx*j, i=0, tile - 1), j=0, tile - 1)] + tile*(mod(t, nx/tile) + t/(nx/tile)*nx)
  end function

  !> Moves the fields in one message a peer, and checks them.
  subroutine couple(redist, num_fields, sends, seconds)
    type(xt_redist), intent(in) :: redist
    integer, intent(in) :: num_fields
    logical, intent(in) :: sends
    real(real64), intent(inout) :: seconds
    real(real64), allocatable :: values(:, :), fields(:, :)
    integer :: f
    allocate (values(size(indices), num_fields), fields(size(indices), num_fields))
    do f = 1, num_fields
      values(:, f) = merge(real(indices + nx*ny*(f + 10*step), real64), untouched, is_sea(indices))
    end do
    fields = untouched

    call MPI_Barrier(MPI_COMM_WORLD) ! only so that the timing leaves out the wait for a partner
    seconds = seconds - MPI_Wtime()
    call xt_redist_exchange(redist, values, fields, num_levels=num_fields)
    seconds = seconds + MPI_Wtime()
    if (.not. sends) wrong = wrong + count(fields /= values)
  end subroutine

  !> Collective: rank 0 prints what all ranks sent with a redist in each step.
  subroutine report(name, redist, num_fields, seconds)
    character(len=*), intent(in) :: name
    type(xt_redist), intent(in) :: redist
    integer, intent(in) :: num_fields
    real(real64), intent(inout) :: seconds
    type(xt_msg_info) :: message
    integer(int64) :: bytes
    integer :: i
    bytes = 0
    do i = 0, xt_redist_get_num_send_msg(redist) - 1
      call xt_redist_get_send_msg(redist, i, message)
      bytes = bytes + message%bytes*num_fields
    end do
    call MPI_Allreduce(MPI_IN_PLACE, bytes, 1, MPI_INTEGER8, MPI_SUM, MPI_COMM_WORLD)
    call MPI_Allreduce(MPI_IN_PLACE, seconds, 1, MPI_REAL8, MPI_MAX, MPI_COMM_WORLD)
    if (rank == 0) print '(a, ": ", i0, " fields, ", f0.2, " MB, ", i0, " us a step,", f5.1, a)', &
      name, num_fields, bytes/1d6, nint(seconds/steps*1d6), bytes*steps/seconds/1d9, " GB/s"
  end subroutine

end program
